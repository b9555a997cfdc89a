"""From a pasted report to the releases it ran on and the case it repeats. Nothing pasted is ever run."""
