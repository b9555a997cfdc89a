pytest_plugins = ["pytester", "repro.plugin"]
