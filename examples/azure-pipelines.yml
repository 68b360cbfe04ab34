# Tests the chatbot that a work item describes, and comments on that item.
# Put the owner of your copy of chatbot-tester in place of YOUR-ORG, and define the secret variable CHATBOT_TEST_PASSWORD.
parameters:
  - name: workItem
    displayName: The work item's id
    type: number

trigger: none
pr: none

pool:
  vmImage: ubuntu-latest

steps:
  - checkout: none

  - bash: cargo install --locked --git https://github.com/YOUR-ORG/chatbot-tester
    displayName: Install chatbot-tester

  - bash: |
      # A variable that is not defined arrives as its own name.
      [[ $CHATBOT_TEST_PASSWORD != '$''(CHATBOT_TEST_PASSWORD)' ]] || unset CHATBOT_TEST_PASSWORD
      folder=$BUILD_ARTIFACTSTAGINGDIRECTORY
      echo "Not tested." >"$folder/report.md"
      # With exec, cancelling the run reaches the test, which then ends its progress comment.
      exec chatbot-tester run "${AZURE_DEVOPS_URL%/}/$SYSTEM_TEAMPROJECTID/_workitems/edit/$WORK_ITEM" \
        --markdown "$folder/report.md" --json "$folder/result.json"
    displayName: Test the chatbot
    env:
      WORK_ITEM: ${{ parameters.workItem }}
      AZURE_DEVOPS_URL: $(System.CollectionUri)
      AZURE_DEVOPS_TOKEN: $(System.AccessToken)
      CHATBOT_TEST_PASSWORD: $(CHATBOT_TEST_PASSWORD)
      # The work item chooses the page, so say where a password may be typed.
      CHATBOT_ALLOWED_HOSTS: shop.example.com, login.example.com
      CHATBOT_BROWSER: google-chrome

  - bash: echo "##vso[task.uploadsummary]$BUILD_ARTIFACTSTAGINGDIRECTORY/report.md"
    displayName: Show the report
    condition: always()

  - task: PublishBuildArtifacts@1
    condition: always()
    inputs:
      artifactName: chatbot-test
