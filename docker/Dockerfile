# One Dockerfile for all stacks. `repro` sends it with a context that holds the stack's locked files, which
# it has downloaded and checked itself. So no index setting or token ever enters a build.
# The name has the architecture, since on Arm the classic builder may drop the platform that it is asked for.
ARG BASE_IMAGE=amd64/debian:bookworm-slim

FROM ${BASE_IMAGE} AS interpreter
LABEL rl-repro.part=interpreter
COPY ca-bundle.pem /build/
# Only apt uses the network. Docker keeps the proxy arguments out of layers and history.
RUN echo 'Acquire::https::CAInfo "/build/ca-bundle.pem";' > /etc/apt/apt.conf.d/99-ca-bundle \
    && apt-get update \
    && apt-get install --yes --no-install-recommends python3 \
    && rm -rf /var/lib/apt/lists
COPY installer /build/installer
COPY conda /build/conda
# rattler wants certificates even though it downloads nothing here.
RUN SSL_CERT_FILE=/build/ca-bundle.pem \
    python3 /build/installer/conda_child.py install /opt/python /build/unpacked /build/conda/* \
    && rm -rf /build/unpacked

FROM ${BASE_IMAGE}
LABEL rl-repro.part=unfinished
# Only an image in which wheels with C code are built has compilers.
COPY tools /opt/tools
RUN if [ -s /opt/tools/packages ]; then \
        apt-get -o Acquire::https::CAInfo=/opt/tools/ca-bundle.pem update \
        && xargs apt-get -o Acquire::https::CAInfo=/opt/tools/ca-bundle.pem install --yes --no-install-recommends \
            < /opt/tools/packages; \
    fi \
    && rm -rf /opt/tools /var/lib/apt/lists
COPY --from=interpreter /opt/python /opt/python
ADD packages.tar /opt/python/
COPY import_check.py /opt/finish/
# A file that does not parse may be the very bug, so compileall's status is no failure.
RUN export LANG=C.UTF-8 \
    && { /opt/python/bin/python -I -B -W ignore -m compileall -qq -x /tests/ -j0 /opt/python/lib || true; } \
    && HOME=/opt/finish /opt/python/bin/python -I -B /opt/finish/import_check.py \
    && rm -rf /opt/finish
USER 65534:65534
# Last, so that what a failed build leaves can be told from a user's image that starts FROM this one.
LABEL rl-repro.part=stack
