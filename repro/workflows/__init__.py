"""What the commands do. Each returns data and prints nothing but progress."""
