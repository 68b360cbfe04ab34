# The questions are in a spreadsheet. Four in five must pass, and the critical one always.
name: questions
url: https://shop.example.com/
widget: auto
knowledge: questions.csv
pass_rate: 80%
