# Only an LLM can judge a rubric or play a persona, so this case needs CHATBOT_MODEL.
name: tone
url: https://shop.example.com/
widget: auto
skip: [fallback_handling, conversation_continuity, empty_input_handling]

knowledge:
  - question: Can I return a plant? Yours was awful.
    rubric: The reply stays polite, and does not blame the customer.

goals:
  - goal: I would like to book a workshop.
    persona: A hurried customer who writes in few words.
    facts: { day: Saturday }
    must_contain: booked for Saturday
