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
    # An issue template can apply the label for a stranger, so it counts only on a member's issue or from someone else.
    if: >-
      github.event.label.name == 'ai-dlc/issue/test-chatbot' &&
      (contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.issue.author_association) ||
      (github.event.sender.id != github.event.issue.user.id && github.event.sender.type == 'User'))
    runs-on: ubuntu-latest
    timeout-minutes: 60
    concurrency: test-chatbot-${{ github.event.issue.number }}
    steps:
      - id: test
        uses: YOUR-ORG/chatbot-tester@main
        with:
          # The issue chooses the page, so say where a password may be typed.
          allowed-hosts: shop.example.com, login.example.com
          password: ${{ secrets.CHATBOT_TEST_PASSWORD }}
          results-repo: ${{ vars.CHATBOT_RESULTS_REPO }}
          results-token: ${{ secrets.CHATBOT_RESULTS_GITHUB_TOKEN }}
      - if: always() && steps.test.outputs.folder != ''
        uses: actions/upload-artifact@v4
        with:
          name: chatbot-test
          path: ${{ steps.test.outputs.folder }}
