"""What users bring: checkouts, patches, pull requests and scripts."""
