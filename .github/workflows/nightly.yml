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
      - uses: ./.github/actions/install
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
      - uses: ./.github/actions/install
      - run: repro run --matrix=full --backend=docker "$ARGUMENT"
        env:
          ARGUMENT: ${{ matrix.argument }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: results-${{ matrix.name }}
          path: results/results.json

  latest:
    name: latest ${{ matrix.setting }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        setting: ["", --pre]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - run: repro run --matrix=latest --backend=docker ${SETTING:+"$SETTING"}
        env:
          SETTING: ${{ matrix.setting }}
      - if: ${{ !cancelled() }}
        run: repro report results --news | tee -a "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: latest${{ matrix.setting }}
          path: results

  source:
    if: vars.REPRO_SOURCE != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - run: repro run --backend=docker --source="$SOURCE" --ref="${REF:-HEAD}" --matrix="${MATRIX:-core}"
        env:
          SOURCE: ${{ vars.REPRO_SOURCE }}
          REF: ${{ vars.REPRO_SOURCE_REF }}
          MATRIX: ${{ vars.REPRO_SOURCE_MATRIX }}
      - if: ${{ !cancelled() }}
        run: repro report results --news | tee -a "$GITHUB_STEP_SUMMARY"

  # New releases are foreign code. They run here, in Docker, with a token that only reads.
  releases:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - run: repro --catalogue=repro releases --add --backend=docker | tee -a "$GITHUB_STEP_SUMMARY" news.md
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: matrix
          path: |
            news.md
            repro/matrix

  # This one may write, so it installs nothing and runs only git and gh.
  offer:
    needs: releases
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          name: matrix
          path: ${{ runner.temp }}/matrix
      - run: .ci/offer-matrix "$RUNNER_TEMP/matrix"
        env:
          GH_TOKEN: ${{ github.token }}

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
      - uses: ./.github/actions/install
      - uses: actions/download-artifact@v7
        with:
          pattern: results-*
          path: shards
      - run: repro report shards --matrix=full --out=site --news | tee -a "$GITHUB_STEP_SUMMARY"
      - id: table
        if: ${{ !cancelled() && hashFiles('site/index.html') != '' }}
        uses: actions/upload-pages-artifact@v5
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
        uses: actions/deploy-pages@v5
