ARG BASE=debian:bookworm-slim

FROM ${BASE} AS system
# Python comes from Debian, since a sandbox sees /usr and agents' code runs on it.
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git libgomp1 python3 python3-venv tini \
 && rm -rf /var/lib/apt/lists/*

FROM system AS build
# "[local]" adds the built-in model's server.
ARG EXTRAS=[local]
COPY . /source
RUN python3 -m venv /opt/greenroom \
 && /opt/greenroom/bin/pip install --no-cache-dir -c /source/constraints.txt "/source${EXTRAS}"

FROM system
COPY --from=build /opt/greenroom /opt/greenroom
RUN useradd --uid 1000 --no-create-home --home-dir /data greenroom && install -d -o greenroom -g greenroom -m 700 /data
ENV PATH=/opt/greenroom/bin:$PATH GREENROOM_HOME=/data GREENROOM_LOG_LEVEL=info
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["tini", "--", "greenroom"]
CMD ["serve", "--host", "0.0.0.0", "--no-open"]
