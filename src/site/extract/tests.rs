use super::*;
use proptest::prelude::*;

fn read(text: &str, format: Format) -> Vec<String> {
    let sections = Document::read(String::new(), text, format).sections;
    sections.iter().map(|section| format!("{} | {}", section.title, section.text)).collect()
}

#[test]
fn every_layout_of_a_faq_gives_the_same_sections() {
    let html = [
        "<h3>{n}. {q} <a class=anchor href='#x'>#</a></h3><p>{a}",
        "<details><summary><h3>{q}</h3><span aria-hidden=true>add</span></summary>{a}</details>",
        "<h3><button aria-expanded=false aria-controls=a{n}>{q} +</button></h3><div id=a{n} hidden><p>{a}</div>",
        "<div><div role=button aria-expanded=false>{q}</div><div style='display: none'>{a}</div></div>",
        "<div><button>{q}</button><div hidden>{a}</div></div>",
        "<div><a href='#a{n}'>{q}</a><div id=a{n} hidden>{a}</div></div>",
        "<dl><dt>{q}<dd>{a}</dl>",
        "<p><b>Q: {q}</b><br><b>A:</b> {a}",
        "<p><strong>Q{n}.</strong> {q}<p>A. {a}",
        "<ul><li><strong>{q}</strong> {a}</ul>",
        "<div class=q>{q}</div><div class=a>{a}</div>",
        "<table><tr><td>{q}<td>{a}</table>",
        r#"<script type="application/ld+json">{"@graph":[{"mainEntity":[{"name":"{q}","acceptedAnswer":{"text":"<p>{a}</p>"}}]}]}</script>"#,
        "<div itemscope itemtype=https://schema.org/Question><meta itemprop=name content='{q}'>\
         <div itemprop=acceptedAnswer><meta itemprop=text content='{a}'></div></div>",
    ];
    let markdown = ["## {q}\n\n{a}\n\n", "**{q}**\n{a}\n\n", "Q: {q}\nA: {a}\n\n", "{n}. **{q}**\n\n   {a}\n"];
    let text = ["{q}\n{a}\n", "Q: {q}\nA: {a}\n\n", "{q}\n-----\n\n{a}\n\n", "{n}) {q}\n\n    {a}\n\n"];
    let pairs = [("1", "Is delivery free?", "Only above £40."), ("2", "Do you sell pots?", "A few, in clay.")];
    for (format, layouts) in [(Format::Html, &html[..]), (Format::Markdown, &markdown), (Format::Text, &text)] {
        for layout in layouts {
            let page = pairs.map(|(n, q, a)| layout.replace("{n}", n).replace("{q}", q).replace("{a}", a)).concat();
            assert_eq!(read(&page, format), pairs.map(|(_, q, a)| format!("{q} | {a}")), "{layout}");
        }
    }
}

#[test]
fn what_surrounds_the_content_is_left_out() {
    let page = "<header>Free gift</header><nav>Teas</nav><div class=site-footer>Since 1990</div>\
        <div><p>We use cookies.</p><button>Accept all</button></div><div data-floats>Hi, I am Mia</div>\
        <div><p>Hello!</p><input placeholder='Type a message'></div><div role=log>Hello</div>\
        <div class=has-nav><h2>Cookies</h2><ul><li><a href=#a>Are they vegan?</a></ul>\
        <p>A box is <s>£5</s> £4. See <a href=/c>all</a>.<p hidden>Sold out<script>let a</script></div><footer>©</footer>";
    assert_eq!(read(page, Format::Html), ["Cookies | A box is £4. See all."]);
}

#[test]
fn a_row_keeps_its_headers() {
    let table = "<h2>Fees</h2><table><tr><td><th>Letter<th>Parcel<tr><th>UK<td rowspan=2>£1<td>£3<tr><th>EU<td>£9</table>\
        <table><tr><th>Sunday<td>Closed</table>";
    let rows = "Fees | UK; Letter: £1; Parcel: £3\nEU; Letter: £1; Parcel: £9\nSunday: Closed";
    assert_eq!(read(table, Format::Html), [rows]);
    assert_eq!(read("---\na: b\n---\n|Zone|Fee|\n|-|-|\n|UK|£1|", Format::Markdown), [" | Zone: UK; Fee: £1"]);
}

#[test]
fn the_shown_answer_wins_over_the_markup_and_text_after_a_fold_is_no_part_of_it() {
    let page = r#"<script type="application/ld+json">{"name":"Is tea free?","acceptedAnswer":{"text":"Yes."}}</script>
        <h1>Help</h1><details><summary>Is tea free?</summary>No.</details><p>Prices include tax."#;
    assert_eq!(read(page, Format::Html), ["Is tea free? | No.", "Help | Prices include tax."]);
}

#[test]
fn a_link_whose_markup_acts_is_not_listed() {
    let page = "<a href=/a><img alt='Sign out'></a><a href=/b data-method=delete>B</a><a href=/c download>C</a>";
    let links = Document::read(String::new(), page, Format::Html).links;
    assert_eq!(links.iter().map(|link| (&*link.href, &*link.label)).collect::<Vec<_>>(), [("/a", "Sign out")]);
}

#[test]
fn endless_nesting_loses_no_text() {
    assert_eq!(read(&format!("{}Deep down.", "<div><b>".repeat(5000)), Format::Html), [" | Deep down."]);
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn any_soup_of_tags_gives_sections_with_text(
        soup in r"(</?(p|h2|b|dl|dt|table|tr|td colspan=9|th|details|summary|a href=#|div hidden)>|Q: |[é？?#|*\n <&]){0,40}",
    ) {
        for format in [Format::Html, Format::Markdown, Format::Text] {
            let sections = Document::read(String::new(), &soup, format).sections;
            prop_assert!(sections.iter().all(|section| !section.text.trim().is_empty()));
        }
    }
}
