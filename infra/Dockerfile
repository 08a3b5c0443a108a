# One image for `muster init`, `muster api` and `muster worker`. Build it from the repository's root.
FROM node:24-slim AS page

WORKDIR /opt/muster
COPY . .
RUN npm ci --no-audit --no-fund && npx vite build apps/web

FROM node:24-slim

ENV NODE_ENV=production MUSTER_HOST=0.0.0.0
WORKDIR /opt/muster
COPY . .
RUN npm ci --omit=dev --no-audit --no-fund && npm cache clean --force
COPY --from=page /opt/muster/apps/web/dist apps/web/dist

USER node
EXPOSE 9501
ENTRYPOINT ["node", "apps/cli/src/main.ts"]
CMD ["api"]
