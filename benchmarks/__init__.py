"""Speed and memory measurements. docs/performance.md holds the figures."""
