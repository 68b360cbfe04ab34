# Save as .github/workflows/test-chatbot.yml, and put the owner of your copy of chatbot-tester in place of YOUR-ORG.
name: Test chatbot

# An issue that is opened with the label also fires `labeled`, so listening to `opened` would test it twice.
on:
  issues:
    types: [labeled]

permissions:
  issues: write

jobs:
  test:
    if: github.event.label.name == 'ai-dlc/issue/test-chatbot'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    concurrency: test-chatbot-${{ github.event.issue.number }}
    steps:
      # An issue template can apply the label for a stranger. The event shows a private member as one too, so GitHub is asked.
      - name: Check the author's role, unless someone else applied the label
        if: github.event.sender.id == github.event.issue.user.id || github.event.sender.type != 'User'
        shell: bash
        env:
          AUTHOR: ${{ github.event.issue.user.login }}
          TOKEN: ${{ github.token }}
        run: |
          role=$(curl -gsS --max-time 30 --retry 3 -H "Authorization: Bearer $TOKEN" -H "Accept: application/vnd.github+json" \
            "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/collaborators/$AUTHOR/permission")
          if ! grep -qE '"(permission|role_name)": *"(triage|write|maintain|admin)"|"triage": *true' <<<"$role"; then
            echo "::error::GitHub shows no triage rights for $AUTHOR. Someone who has them must apply the label again."
            exit 1
          fi
      - id: test
        uses: YOUR-ORG/chatbot-tester@main
        with:
          # The issue chooses the page, so say where a password may be typed.
          allowed-hosts: shop.example.com, login.example.com
          password: ${{ secrets.CHATBOT_TEST_PASSWORD }}
          results-repo: ${{ vars.CHATBOT_RESULTS_REPO }}
          results-token: ${{ secrets.CHATBOT_RESULTS_GITHUB_TOKEN }}
      # Enterprise Server takes only upload-artifact@v3, which github.com refuses. There, use that and drop the last condition.
      - if: >-
          always() && steps.test.outputs.folder != '' &&
          (github.server_url == 'https://github.com' || endsWith(github.server_url, '.ghe.com'))
        uses: actions/upload-artifact@v4
        with:
          name: chatbot-test
          path: ${{ steps.test.outputs.folder }}
