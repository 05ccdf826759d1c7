# Run `npm run build` first.
FROM node:24-slim
COPY dist/operator.mjs /operator.mjs
# A number, so that the kubelet can check runAsNonRoot.
USER 1000:1000
ENTRYPOINT ["node", "/operator.mjs"]
