"""From observations to verdicts, and from verdicts to answers. Pure: no files, no processes, no clock."""
