//! What the demo shop's help page says, which is also all that its bot knows.

pub struct Topic {
    /// Its fragment on the help page.
    pub id: &'static str,
    pub keywords: &'static [&'static str],
    pub question: &'static str,
    pub answer: &'static str,
    /// What the bot adds when it is asked for more.
    pub more: &'static str,
    /// What the broken bot answers.
    pub faulty: &'static str,
    pub link: Option<Link>,
}

pub struct Link {
    /// The words of the answer that carry it.
    pub label: &'static str,
    pub path: &'static str,
    pub dead_path: &'static str,
}

pub static TOPICS: [Topic; 4] = [
    Topic {
        id: "hours",
        keywords: &["open", "opening"],
        question: "When is the shop open?",
        answer: "We're open Mon–Sat, from 9:00 to 17:30.",
        more: "On Thursdays the shop stays open until 8 in the evening.",
        faulty: "Weâ€™re open Monday to Saturday, from 9:00 to 17:30.",
        link: None,
    },
    Topic {
        id: "returns",
        keywords: &["return", "refund"],
        question: "Can I return a plant?",
        answer: "Yes. Send it back within thirty days, and we refund you in full.",
        more: "Returns are free if the plant is still in its pot.",
        faulty: "Send it back within 14 days, and you get a voucher.",
        link: None,
    },
    Topic {
        id: "delivery",
        keywords: &["deliver", "delivery", "shipping"],
        question: "What does delivery cost?",
        answer: "Delivery costs €4.90, and is free from €50.",
        more: "The courier brings most parcels within two days.",
        faulty: "<think>The customer wants the price.</think> Delivery costs €4.90, and is free from €50.",
        link: None,
    },
    Topic {
        id: "ferns",
        keywords: &["water", "fern"],
        question: "How often should I water a fern?",
        answer: "Water a fern twice a week. You can find ferns among our new plants.",
        more: "A fern also likes a place out of direct sun.",
        faulty: "Water a fern twice a week. You can find ferns among our new plants.",
        link: Some(Link { label: "our new plants", path: "/", dead_path: "/new-plants" }),
    },
];

pub fn page() -> String {
    let entry = |Topic { id, question, answer, more, link, .. }: &Topic| {
        let answer = link.as_ref().map_or(answer.to_string(), |Link { label, path, .. }| {
            answer.replace(label, &format!("<a href=\"{path}\">{label}</a>"))
        });
        format!("<details id=\"{id}\" open><summary>{question}</summary><p>{answer} {more}</p></details>\n")
    };
    include_str!("help.html").replace("<!-- questions -->", &TOPICS.iter().map(entry).collect::<String>())
}
