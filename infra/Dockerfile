# One image for `muster init`, `muster api` and `muster worker`. Build it from the repository's root.
FROM node:24-slim AS build

WORKDIR /src
COPY . .
RUN npm ci --no-audit --no-fund && npm pack --pack-destination /tmp

# The package, with its dependencies at the versions of the lock file.
WORKDIR /opt/muster
RUN tar -xzf /tmp/muster-triage-*.tgz --strip-components=1 && cp /src/package-lock.json . \
  && npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-slim

ENV NODE_ENV=production MUSTER_HOST=0.0.0.0
COPY --from=build /opt/muster /opt/muster
RUN ln -s /opt/muster/dist/muster.js /usr/local/bin/muster

USER node
EXPOSE 9501
ENTRYPOINT ["muster"]
CMD ["api"]
