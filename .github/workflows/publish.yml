name: Publish

on:
  workflow_dispatch:

concurrency: publish

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  publish:
    needs: test
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    environment: npm
    permissions:
      contents: write # to push the tags
      id-token: write # to sign the provenance
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
          package-manager-cache: false
      - name: Name this repository in each manifest, as provenance demands
        run: |
          for folder in packages/*; do
            (cd "$folder" && npm pkg set repository.type=git "repository.directory=$folder" \
              "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git")
          done
      - run: ./dev pack
      - name: Publish and tag each version that is new
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          for tarball in ./packs/*.tgz; do
            release=$(tar -xzOf "$tarball" package/package.json | jq -r '.name + "@" + .version')
            if [ -z "$(npm view "$release" version 2>/dev/null)" ]; then
              npm publish "$tarball" --provenance --access public
              git tag "$release"
              git push origin "refs/tags/$release"
            fi
          done
