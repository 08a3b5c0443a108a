# One image for `muster init`, `muster api` and `muster worker`. Build it from the repository's root.
FROM node:24-slim

ENV NODE_ENV=production MUSTER_HOST=0.0.0.0
WORKDIR /opt/muster
COPY . .
RUN npm ci --omit=dev --no-audit --no-fund && npm cache clean --force

USER node
EXPOSE 9501
ENTRYPOINT ["node", "apps/cli/src/main.ts"]
CMD ["api"]
