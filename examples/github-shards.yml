# On Enterprise Server, use v3 of both artifact actions, with the one `name: shards` in each and no `pattern` or `merge-multiple`.
name: Chatbot suite
on: workflow_dispatch

jobs:
  shard:
    # A runner with Chrome or Chromium, and chatbot-tester on its PATH.
    runs-on: self-hosted
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      # The merged result decides the workflow.
      - continue-on-error: true
        run: chatbot-tester run cases --shard ${{ matrix.shard }}/3 --json shards/${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shards
          if-no-files-found: error

  merge:
    needs: shard
    runs-on: self-hosted
    steps:
      # This runner may still hold the files of an earlier run.
      - run: rm -rf shards
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - run: chatbot-tester merge shards/*.json --markdown "$GITHUB_STEP_SUMMARY"
