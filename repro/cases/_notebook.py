"""A real IPython kernel, driven as a notebook drives it."""

from contextlib import contextmanager


class CellError(Exception):
    """A notebook cell failed. The kernel has reported the real exception."""


@contextmanager
def notebook():
    """Yields a function that runs one cell."""
    from jupyter_client import KernelManager

    # Unix sockets: cells that run side by side would race for ports.
    manager = KernelManager(kernel_name="python3", transport="ipc", ip="kernel")
    manager.start_kernel()
    client = manager.client()
    client.start_channels()

    def execute(code):
        # By default the kernel would drop the request that follows a failure too closely.
        return client.execute_interactive(code, allow_stdin=False, stop_on_error=False)["content"]

    def run(code):
        reply = execute(code)
        if reply["status"] != "ok":
            execute("import repro, sys; repro.report_exception(sys.last_value)")
            raise CellError(reply.get("ename"))
        execute("import repro; repro.report_imports()")

    try:
        client.wait_for_ready()
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
