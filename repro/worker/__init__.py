"""Observes cells in the old interpreter and never judges them. Python 3.6, standard library only.

keeper            outlives the rest and cleans up after it
  supervisor      talks to the harness; one thread watches each job
    bare zygote   has imported nothing; starts new interpreters
      stack zygote      has imported the stack
        subject zygote  has imported the subject
          cell          one forked process for each run
      import zygotes    each has done one import more than its parent
        cell            behaves as a new interpreter
"""
