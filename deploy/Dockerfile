# From the repository's root: docker build --file deploy/Dockerfile --tag hanenc .

# The full image has the C compiler that the detector's extension needs.
FROM python:3.14-trixie AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
COPY requirements.lock .
RUN python -m pip install --constraint requirements.lock cython setuptools
COPY . .
RUN python -m pip wheel --no-build-isolation --no-deps --wheel-dir dist .
RUN python -m venv --without-pip /opt/hanenc
RUN python -m pip --python /opt/hanenc/bin/python install --constraint requirements.lock dist/*.whl

FROM python:3.14-slim-trixie
COPY --from=build /opt/hanenc /opt/hanenc
ENV PATH=/opt/hanenc/bin:$PATH
USER 65532:65532
EXPOSE 9464
ENTRYPOINT ["hanenc"]
CMD ["run"]
