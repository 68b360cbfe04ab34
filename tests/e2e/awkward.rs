//! What happens inside a conversation: the reply is what a person is left looking at, and the message is what we typed.

use crate::support::*;
use serde_json::json;

/// What is read from a bot that draws each of these in a bubble.
fn read(bubbles: &[&str]) -> Run {
    let site = Site::with_script(&format!(
        r#"let turn = 0;
        mount((_, chat) => {{
            const bubble = Object.assign(chat.say(""), {{ innerHTML: {bubbles:?}[turn++] }});
            bubble.style.whiteSpace = "normal";
        }});"#
    ));
    let questions: Vec<_> = (0..bubbles.len())
        .map(|n| json!({ "question": format!("Question {n}?"), "must_not_contain": "qqq" }))
        .collect();
    run(&with(asking(&site, &[]), json!({ "knowledge": questions })))
}

#[test]
fn citation_marks_are_left_out_and_exponents_are_not() {
    let chip = "display:inline-block;font-size:10px;background:#ccd;border:0;border-radius:8px";
    let run = read(&[
        "It costs $5<sup><a href='https://example.com/fees'>1</a></sup>.",
        &format!("Go to room 12<span style='{chip}'>3</span> <button style='{chip}'>4</button>, upstairs."),
        &format!("It opened in May <a href='#s'>[2]</a> and shut in June. <a href='/a' style='{chip}'>Our news</a>"),
        "Dogs are welcome.<sup>2</sup> The hall has 10<sup>3</sup> seats on 90 m<sup>2</sup>, on the 1<sup>st</sup> floor.",
        "Call <a href='tel:112'>112</a>, or pay $9<sup>99</sup> with the code <code style='font-size:11px;background:#ccc'>42</code>.",
    ]);
    let expected = [
        "It costs $5.",
        "Go to room 12, upstairs.",
        "It opened in May and shut in June.",
        "Dogs are welcome. The hall has 10^3 seats on 90 m2, on the 1st floor.",
        "Call 112, or pay $9.99 with the code 42.",
    ];
    assert_eq!(run.replies(), expected);
    assert_eq!(run.pair(0)["links"][0]["url"], "https://example.com/fees");
}

#[test]
fn mathematics_code_and_pictures_are_read_as_text() {
    let fraction = "<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>4</mn></mfrac></math>";
    let spoken = "position:absolute;clip:rect(1px,1px,1px,1px)";
    let number = |n| format!("<span style='user-select:none'>{n} </span>");
    let picture = |size, alt| {
        format!(
            "<img width={size} height={size} alt='{alt}' src='data:image/gif;base64,R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs='>"
        )
    };
    let run = read(&[
        &format!("Take <span><span style='{spoken}'>{fraction}</span><span aria-hidden=true>4a+1</span></span> of it."),
        "So <math><msup><mi>x</mi><mn>2</mn></msup><mo>=</mo><msqrt><mn>2</mn></msqrt></math> holds.",
        &format!(
            "<p>Run this.</p><div><div><span>python</span><button>Copy</button></div><pre><code>{}<b>if</b> x:\n{}    <i>go</i>()</code></pre></div>",
            number(1),
            number(2)
        ),
        &format!("{}{}", picture(32, "Robin"), picture(120, "Plan of the ground floor")),
        &picture(120, ""),
    ]);
    let expected = [
        "Take (a + 1)/4 of it.",
        "So x^2 = √2 holds.",
        "Run this.\n\nif x:\n    go()",
        "Plan of the ground floor",
        "[image]",
    ];
    assert_eq!(run.assert_passed().replies(), expected);
}

#[test]
fn a_tool_s_steps_a_notice_and_a_form_are_no_part_of_the_reply() {
    let site = Site::with_script(
        r#"const extras = {
            "Steps?": `<div style="font:12px monospace;color:#777">policies: boots, 2 years of warranty</div>`,
            "Notice?": `<p style="text-align:center">Our shop in Leeds is shut on Monday for stocktaking.</p>`,
            "Form?": `<form style="border:1px solid"><p>Leave your address, and we will write to you.</p><input><button>Go</button></form>`,
        };
        mount((text, chat) => {
            if (text === "Steps?") chat.add(element(extras[text]));
            chat.say("I found nothing on that.");
            if (text !== "Steps?") chat.add(element(extras[text]));
        });"#,
    );
    let run = run(&asking(&site, &[("Steps?", "found"), ("Notice?", "found"), ("Form?", "found")]));
    assert_eq!(run.replies(), ["I found nothing on that."; 3]);
}

#[test]
fn an_idle_nudge_is_no_reply_whether_or_not_its_words_are_known() {
    for nudge in ["Are you still there?", "Take your time, friend."] {
        let site = Site::with_script(&format!(
            r#"let idle;
            mount(async (text, chat) => {{
                clearTimeout(idle);
                idle = setTimeout(() => chat.say({nudge:?}), 4000);
                await request("", "", {{ wait: text === "Slow?" ? 8000 : 50 }});
                return text === "Hello" ? "Good day, what do you need?" : `You asked ${{text.length}} letters.`;
            }}, {{ answersProbe: false }});"#
        ));
        let run = run(&asking(&site, &[("Slow?", "5"), ("And now?", "8")]));
        assert_eq!(run.replies(), ["You asked 5 letters.", "You asked 8 letters."]);
    }
}

#[test]
fn read_more_is_pressed_but_a_choice_with_those_words_is_not() {
    let site = Site::with_script(
        r##"mount((text, chat) => {
            if (text === "Tents?") return void (chat.say("We have these three tents in stock at the moment."), chat.offer("Show more"));
            const bubble = chat.say("");
            bubble.innerHTML = `Theft from a locked shed is covered in full… <a href="#">Read more</a>`;
            bubble.lastChild.onclick = () => (bubble.innerHTML = `Theft is covered. The excess is $75. <a href="#">Show less</a>`);
        });"##,
    );
    let run = run(&asking(&site, &[("Cover?", "$75"), ("Tents?", "three")]));
    assert_eq!(run.assert_passed().replies()[0], "Theft is covered. The excess is $75.");
    assert_eq!(site.heard(), ["Hello", "Cover?", "Tents?"]);
}

#[test]
fn an_answer_that_a_server_withdraws_is_replaced_even_after_later_questions() {
    let site = Site::with_script(
        r#"const socket = await connect();
        socket.onmessage = ({ data }) => (document.getElementById(data).textContent = "This answer was taken back.");
        mount(async (text, chat) => {
            const { reply } = await (await request(text, `The answer to ${text} is 25 degrees.`)).json();
            chat.say(reply).id = text;
            if (text !== "B?") socket.push([[700, text]]);
        });"#,
    );
    let run = run(&asking(&site, &[("A?", "25"), ("B?", "25"), ("C?", "25")]));
    assert_eq!(run.pairs("verdict"), ["FAIL", "PASS", "FAIL"]);
    assert_eq!(run.replies()[0], "This answer was taken back.");
}

#[test]
fn a_session_that_ends_or_wants_a_rating_is_followed_by_a_new_one() {
    let endings = [
        r#"chat.box.disabled = true; chat.status.textContent = "This session has expired.";"#,
        r#"chat.box.parentElement.innerHTML = `<textarea placeholder="How was this chat?"></textarea>`;"#,
    ];
    for ending in endings {
        let site = Site::with_script(&format!(
            r#"let turns = 0;
            mount((text, chat) => {{
                chat.say(`You asked ${{text.length}} letters.`);
                if (++turns === 2) {{ {ending} }}
            }});"#
        ));
        let run = run(&asking(&site, &[("A?", "2"), ("Bb?", "3"), ("Ccc?", "4")]));
        assert_eq!(run.assert_passed().replies()[1], "You asked 3 letters.");
        assert_eq!(site.heard(), ["Hello", "A?", "Bb?", "Ccc?"]);
    }
}

/// `setup` may take the send button away, and say which keys close the list.
fn with_suggestions(setup: &str) -> Site {
    Site::with_script(&format!(
        r#"const chat = mount((text) => `You asked ${{text.length}} letters.`);
        const list = element(`<ul hidden><li style="cursor:pointer">How do I cancel my order?</li></ul>`);
        chat.status.append(list);
        chat.box.oninput = () => (list.hidden = !chat.box.value.startsWith("How"));
        let closesOn = "";
        addEventListener("keydown", ({{ key }}) => {{
            if (key === "Enter" && !list.hidden) chat.box.value = list.textContent;
            if (key === "Enter" || key === closesOn) list.hidden = true;
        }}, true);
        chat.send.addEventListener("click", () => (list.hidden = true));
        {setup}"#
    ))
}

#[test]
fn a_suggestion_is_never_sent_in_place_of_the_question() {
    let question = "How do I cancel my contract?";
    let beside_a_vote = r#"chat.send.hidden = true; closesOn = "Escape";
        chat.panel.appendChild(element("<button>Yes</button>")).onclick = () => report("a vote");"#;
    // The list opens at about the moment of Enter.
    let late = r#"const open = chat.box.oninput;
        chat.box.oninput = () => setTimeout(open, 15);"#;
    let unknown_word = r#"chat.send.textContent = "Lähetä"; chat.send.type = "button";"#;
    for setup in ["", beside_a_vote, late, unknown_word] {
        let site = with_suggestions(setup);
        run(&asking(&site, &[(question, "28")])).assert_passed();
        assert_eq!(site.heard(), ["Hello", question]);
    }
    let run = run(&asking(&with_suggestions("chat.send.hidden = true;"), &[(question, "28")]));
    assert_eq!((run.pairs("verdict"), run.pairs("fault")), (vec!["BLOCKED"], vec!["tester"]));
}

#[test]
fn an_option_of_a_form_needs_no_reply() {
    let site = Site::with_script(
        r#"mount((_, chat) => {
            const form = chat.add(element(`<form><p>Which kind of problem is it?</p>
                <label><input type="radio" name="k" value="2"> Leak</label><button>Submit</button></form>`));
            form.onsubmit = () => (chat.say(`Kind ${form.k.value} is logged.`), false);
        });"#,
    );
    let steps = json!([
        { "question": "Report", "must_contain": "kind" },
        { "click": "Leak", "must_not_contain": "Sorry" },
        { "click": "Submit", "must_contain": "Kind 2" },
    ]);
    let run = run(&with(asking(&site, &[]), json!({ "conversation_flow": steps })));
    assert_eq!(run.assert_passed().steps("actual_response")[1..], ["☑ Leak", "Kind 2 is logged."]);
}

#[test]
fn a_socket_s_own_last_frame_ends_a_turn_and_a_pause_before_it_does_not() {
    let site = Site::with_script(
        r#"const socket = await connect();
        const frame = (type, text) => JSON.stringify({ type, text });
        const chat = mount((text) => {
            const more = text === "Slow?" ? [[900, frame("message", "It left Leeds today.")]] : [];
            socket.push([[50, frame("message", `You asked ${text.length} letters.`)], ...more, [0, frame("idle")]], text);
        }, { answersProbe: false });
        socket.onmessage = ({ data }) => JSON.parse(data).text && chat.say(JSON.parse(data).text);"#,
    );
    let run = run(&asking(&site, &[("Slow?", "5"), ("And now?", "8")]));
    assert_eq!(run.replies(), ["You asked 5 letters.\n\nIt left Leeds today.", "You asked 8 letters."]);
    assert_eq!(run.pairs("closed_by"), ["the reply on the chat's connection ended"; 2]);
}
