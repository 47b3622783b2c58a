# Not built: no container runtime was at hand. `npm run check:install` runs the same two npm commands outside one.
# The base is Debian because the demo's ClickHouse needs glibc.
FROM node:20-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm pack

FROM node:20-bookworm-slim
RUN --mount=from=build,source=/source,target=/source \
    npm install --global --ignore-scripts --no-audit /source/viewkeeper-*.tgz \
    && npm cache clean --force \
    && install -d -o node -g node -m 700 /data
ENV VIEWKEEPER_HOST=0.0.0.0 VIEWKEEPER_PORT=3000 VIEWKEEPER_DATA_DIR=/data
# The user `node`, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 3000
# The demo's first start loads 3 million rows.
HEALTHCHECK --interval=30s --timeout=10s --start-period=120s \
    CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.VIEWKEEPER_PORT}/api/health`).then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
# No shell in between, so the server gets SIGTERM itself. It ends within the 10 s that `docker stop` allows.
ENTRYPOINT ["viewkeeper"]
CMD ["serve"]
