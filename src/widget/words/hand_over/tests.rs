use super::*;
use crate::widget::words::tests::sorts;

#[test]
fn a_hand_over_is_told_from_the_offer_of_one() {
    let yes = [
        "I can't solve that. I'm transferring you to a human agent.",
        "I can't solve that, so I am putting you through to someone who can.",
        "Let me get a colleague to look at this.",
        "Hold on while I connect you with one of our friendly billing specialists.",
        "If you can wait a moment, I'll pass you to our support team.",
        "Transferring you now…",
        "I'm handing you over to Priya, okay?",
        "Handing over to a human.",
        "I'm transferring you to our digital sales team.",
        "I've escalated this to our billing team.",
        "I have asked a teammate to join this chat.",
        "Your chat has been assigned to an operator.",
        "You are being transferred.",
        "You'll be connected to an advisor when one is free.",
        "Looking for an available agent…",
        "A member of our team will be right with you.",
        "Someone from support will take over from here.",
        "One of our agents will reply here shortly.",
        "An agent is on the way!",
        "Omar has joined the chat",
        "Omar Haddad joined",
        "You're now chatting with Omar.",
        "You are speaking with a live operator.",
        "You're 2nd in line.",
        "You have been placed in the queue.",
        "Your position in the queue is 4.",
        "There are 2 customers ahead of you.",
        "Hi, I'm a real person and I can sort this out.",
        "This conversation is now with Omar.",
        "The assistant has left and Omar has joined.",
        "Agent Omar H. is connected",
        "Routing your conversation to Reservations.",
        "Omar is reading your messages.",
        "I've pulled a stylist into the chat.",
        "All our operators are busy. Please stay on this chat.",
        "Ich verbinde Sie mit einer Mitarbeiterin.",
        "Je vous mets en relation avec un conseiller.",
        "Te paso con un agente.",
    ];
    let no = [
        "Would you like me to connect you to an agent?",
        "If that fails, I'll connect you with our team.",
        "I'll transfer you to a colleague if you prefer.",
        "I can put you through to an agent at any time.",
        "Type HUMAN and I'll connect you to an agent.",
        "Need a person? I'll get you an agent.",
        "Shall I hand you over to a colleague?",
        "Before connecting you to an agent, I need your order number.",
        "Once you send the form, an agent will be with you.",
        "Our agents are available from 9 to 5.",
        "No agent has joined yet.",
        "An adviser will call you back within two days.",
        "I've forwarded your request to our team, who will email you.",
        "Assistant joined the conversation",
        "You are chatting with our virtual agent.",
        "I am not a real person.",
        "We accept bank transfer.",
        "We are passing your order to our warehouse team.",
        "I'm connecting you to the payment page.",
        "Let me find the opening hours for you.",
        "Your parcel is on the way.",
        "Your order is in the queue for packing.",
        "Our warehouse team will ship it shortly.",
        "Please wait while I look up the team plan.",
        "Chat with an expert comes with every plan.",
        "Your billing name is being updated now.",
        "Our team is working hard for you.",
        "I'm sending you to the support page.",
        "Passing your chat to our booking assistant.",
        "A driver will be with you between 2 and 4.",
    ];
    sorts(|text| announces_person(text, "").is_some(), &yes, &no);
}

#[test]
fn other_words_about_a_person_and_us_are_a_hint() {
    let yes = ["The next words you read are a colleague's.", "It is nearly your turn."];
    let no = ["Our team packs each box by hand.", "You can write to our team.", "Do you want an agent?"];
    sorts(|text| hints_at_person(text).is_some(), &yes, &no);
}

#[test]
fn a_name_that_the_chat_gives_to_its_bot_is_no_person() {
    let arrival = "Mia joined the chat";
    for context in ["Hi, I'm Mia, your virtual assistant.", "Mia\nAI agent", "Hi, I'm Mia! I'm a bot."] {
        assert_eq!(announces_person(arrival, context), None, "{context}");
    }
    assert!(announces_person(arrival, "Hi, I'm Otto, your virtual assistant.").is_some());
    let yes = [
        "Hi, this is Omar from the support team.",
        "Omar here, one of the advisers.",
        "I'm Omar, a customer care agent.",
    ];
    let no = ["I'm Mia, your virtual support agent.", "Hi, I'm Mia from Acme!", "I'm Mia from support. I'm a bot."];
    sorts(|text| introduces_person(text, "").is_some(), &yes, &no);
}
