name: Nightly matrix

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    # Named, so that it runs with pipefail.
    shell: bash

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      jobs: ${{ steps.plan.outputs.jobs }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: pipx install .
      - id: plan
        run: repro plan --json | jq --compact-output --raw-output '"jobs=" + tojson' >> "$GITHUB_OUTPUT"

  cells:
    needs: plan
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.jobs) }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: pipx install .
      - run: repro run --matrix=full --backend=docker "$ARGUMENT"
        env:
          ARGUMENT: ${{ matrix.argument }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ matrix.name }}
          path: results/results.json

  source:
    if: vars.REPRO_SOURCE != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: pipx install .
      - run: repro run --backend=docker --source="$SOURCE" --ref="${REF:-HEAD}"
        env:
          SOURCE: ${{ vars.REPRO_SOURCE }}
          REF: ${{ vars.REPRO_SOURCE_REF }}
      - if: ${{ !cancelled() }}
        run: cat results/table.md >> "$GITHUB_STEP_SUMMARY"

  report:
    needs: cells
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    outputs:
      table: ${{ steps.table.outcome }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: pipx install .
      - uses: actions/download-artifact@v5
        with:
          pattern: results-*
          path: shards
      - run: repro report shards --matrix=full --out=site
      - if: ${{ !cancelled() }}
        run: cat site/table.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        run: repro releases | tee -a "$GITHUB_STEP_SUMMARY"
      - id: table
        if: ${{ !cancelled() && hashFiles('site/index.html') != '' }}
        uses: actions/upload-pages-artifact@v4
        with:
          path: site

  publish:
    needs: report
    if: ${{ !cancelled() && needs.report.outputs.table == 'success' }}
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
