use super::*;
use proptest::prelude::*;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use serde_json::{Value, json};

fn questions(bytes: &[u8]) -> Value {
    let sheet = read(bytes);
    assert_eq!(sheet.errors, []);
    json!(sheet.questions)
}

fn remarks(bytes: &[u8]) -> String {
    let sheet = read(bytes);
    let errors = sheet.errors.iter().map(|error| format!("error: {error}\n"));
    errors.chain(sheet.warnings.iter().map(|warning| format!("warning: {warning}\n"))).collect()
}

#[test]
fn the_ways_to_save_one_table_give_the_same_questions() {
    let clean = "Question,Must contain,Expected answer\nWhen is the café open?,\"9:00, Monday\",\nRefunds?,,\"Yes,\nfor 30 days.\"\n";
    let wanted = json!([
        { "question": "When is the café open?", "must_contain": ["9:00", "Monday"] },
        { "question": "Refunds?", "expected_answer": "Yes,\nfor 30 days." },
    ]);
    let excel = "\u{feff}sep=;\r\nRelease 4, tests;;;\r\n;;;\r\n;QUESTIONS ;Keywords (all);expected_response\r\n\r\n\
        ;When is the café open?;\"9:00:00\";\r\n"
        .replace("\"9:00:00\"", "\"9:00;Monday\"")
        + "Billing;;;\r\n;Refunds?;n/a;\"Yes,\r\nfor 30 days.\"\r\n;;;\r\n";
    let numbered = "Question #\tUtterance\tKeyword 1\tKeyword 2\tAnswer\n1\tWhen is the café open?\t9:00:00\tMonday\n2\tRefunds?\t\t\t\"Yes,\nfor 30 days.\"";
    let utf16: Vec<u8> = format!("\u{feff}{numbered}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [clean.as_bytes(), excel.as_bytes(), &utf16, &encoding_rs::WINDOWS_1252.encode(clean).0] {
        assert_eq!(questions(bytes), wanted, "{}", String::from_utf8_lossy(bytes));
    }
}

#[test]
fn forbidden_terms_never_become_required_ones() {
    let text = "Question,Keywords (must NOT contain),Keywords (must contain)\nA?,no,yes\nQuestion,Must contain,Must not contain\nA?,yes,no";
    let wanted = json!({ "question": "A?", "must_contain": ["yes"], "must_not_contain": ["no"] });
    assert_eq!(questions(text.as_bytes()), json!([wanted, wanted]));
}

#[test]
fn a_cell_is_split_into_terms_as_it_was_meant() {
    let cases = [
        ("9am, 5pm,Monday", json!(["9am", "5pm", "Monday"])),
        ("1,000,000 euros, 4,90", json!(["1,000,000 euros", "4,90"])),
        ("Leeds, UK; Monday OR weekdays", json!(["Leeds, UK", ["Monday", "weekdays"]])),
        ("- one\n- two", json!(["one", "two"])),
        ("\"sorry, no\", maybe", json!(["sorry, no", "maybe"])),
        (r#"["a; b", ["c", "d"]]"#, json!(["a; b", ["c", "d"]])),
    ];
    for (cell, wanted) in cases {
        assert_eq!(json!(terms(cell)), wanted);
    }
}

#[test]
fn what_is_lost_or_unclear_is_named_with_its_row() {
    let cases = [
        ("Hours?,9am", "error: line 1, column 1: no header row"),
        ("Q,Keywords\n", "there is no question under the header"),
        ("Q,Keywords\n\n\nHours?\n", "warning: line 4, column 1: nothing says"),
        ("Q,Keywords,Answer\n,a,b", "line 2, column 1: this row has no question"),
        ("Q,Keywords\nHours?,9am,5pm", "error: line 2, column 3: this cell has no header"),
        ("Q,Keywords\nPhone?,4.47911E+11", "line 2, column 2: the spreadsheet has rounded"),
        ("Q,Keywords\nPhone?,#NAME?", "the spreadsheet's error #NAME?"),
        ("Q,Keywords\nSize?,\"large\nHours?,9am", "line 2, column 1: a quote is opened"),
        ("ID,Q,Keywords\n1,Refund?,\"30 days\n2,Hours,9am", "line 2, column 1: a quote is opened"),
        ("Q,Expected result,Expected response\nHours?,Pass,9am", "ignored: \"Expected result\""),
        ("Q,Keywords (EN),Keywords (DE)\nHours?,open,offen", "ignored: \"Keywords (DE)\""),
        ("Q,Keywords,Owner\nBilling\nHours?,9am,QA", "warning: line 1, column 3: these columns are ignored: \"Owner\""),
        ("Q,Keywords\nBilling\nHours?,9am", "warning: line 2, column 1: \"Billing\" stands alone"),
    ];
    for (text, remark) in cases {
        assert!(remarks(text.as_bytes()).contains(remark), "{text}: {}", remarks(text.as_bytes()));
    }
    assert!(
        remarks(&encoding_rs::WINDOWS_1251.encode("Q,Keywords\nКогда?,9").0)
            .contains("read as Windows-1251, which gives \"Когда?\"")
    );
    assert!(remarks(b"Q,Keywords\nCaf\xe9?,9").contains("read as Windows-1252, which gives \"Café?\""));
    assert!(remarks(b"PK\x03\x04 cut").contains("cannot be read as a workbook"));
}

#[test]
fn a_heading_that_is_nearly_a_known_one_is_an_error_and_an_unrelated_one_is_not() {
    let near = [
        ("Q,Keywords,Must not cotain", "Must not contain"),
        ("Q,Keywords,Mustn't contain", "Must not contain"),
        ("Q,Keywords,Should never say", "Must not contain"),
        ("Q,Keywords,Forbiden words", "Must not contain"),
        ("Q,Must not contain,Forbidden", "Must not contain"),
        ("Q,Keywords,Expcted anwser", "Expected answer"),
        ("Q,Keywords,Anwser", "Expected answer"),
        ("Q,Keyword 1,Keywrod 2", "Must contain"),
        ("Q,Notes,Must contian", "Must contain"),
        ("Qeustion,Keywords,Notes", "Question"),
        ("Q,Keywords\nRefund?,days\nQuestoin,Keywords,Notes", "Question"),
    ];
    for (header, title) in near {
        let errors = read(format!("{header}\nHours?,9am,5pm").as_bytes()).errors;
        assert!(errors.len() == 1 && errors[0].cause.ends_with(&format!("like \"{title}\"")), "{header}: {errors:?}");
    }
    let unrelated = "Notes,Team,Context,Content,Comment,Question ID,Question #,Questions asked,Executed,Expected intent,\
        Expected time,Expected response time,Actual answer,Category,Priority,Result,Tester,Answered,Response";
    for heading in unrelated.split(',') {
        assert_eq!(read(format!("Question,Keywords,{heading}\nHours?,9am,x").as_bytes()).errors, [], "{heading}");
    }
}

#[test]
fn cells_that_excel_made_into_numbers_and_times_read_as_they_were_typed() {
    let date = ExcelDateTime::from_ymd(2026, 3, 5).unwrap().to_excel();
    let cells = [
        (0.375, "h:mm AM/PM", "9:00 am"),
        (17.5 / 24.0, "hh:mm:ss", "17:30"),
        (1.0, "[h]:mm", "24:00"),
        (date, "mm-dd-yy", "5 March 2026"),
        (date, "d-mmm", "5 March"),
        (date, "mmmm", "March"),
        (0.07, "0%", "7%"),
        (1.0 / 3.0, "0%", "33%"),
        (7.0, "0\"%\"", "7%"),
        (-16.665, "$0.00", "-$16.67"),
        (4.9, "[$€-407]#,##0.00", "€4.90"),
        (1234.0, "\"$\"#,##0_);[Red](\"$\"#,##0)", "$1234"),
        (1067.0, "00000", "01067"),
        (0.1 + 0.2, "General", "0.3"),
        (447_911_123_456.0, "0.00E+00", "447911123456"),
    ];
    let mut book = Workbook::new();
    book.add_worksheet().set_name("Notes").unwrap().write(0, 0, "Read me").unwrap();
    let sheet = book.add_worksheet();
    sheet.write(0, 0, "Release tests").unwrap().write_row(2, 1, ["Question", "Must contain"]).unwrap();
    for (row, (value, format, _)) in (3..).zip(cells) {
        sheet
            .write(row, 1, "What?")
            .unwrap()
            .write_with_format(row, 2, value, &Format::new().set_num_format(format))
            .unwrap();
    }
    sheet.write_blank(1_000_000, 200, &Format::new().set_bold()).unwrap();
    let bytes = book.save_to_buffer().unwrap();
    let read: Vec<_> =
        questions(&bytes).as_array().unwrap().iter().map(|question| question["must_contain"][0].clone()).collect();
    assert_eq!(read, cells.map(|(.., typed)| typed));
    assert!(
        remarks(&bytes).contains("line 8, column 3: this cell is the date 5 March")
            && remarks(&bytes).contains("\"Notes\" has no header")
    );
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn any_cells_come_back_whatever_the_separator(rows in prop::collection::vec(("[a-zé][a-z ,;|\"\n]{0,12}[a-z]\\?", "[a-z][a-z ,;\t\"\n]{0,12}\\."), 1..6), separator in prop::sample::select(&b",;\t|"[..])) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["Question", "Expected answer"]).unwrap();
        rows.iter().for_each(|(question, answer)| writer.write_record([question, answer]).unwrap());
        let wanted: Value = rows.iter().map(|(question, answer)| json!({ "question": question, "expected_answer": answer })).collect();
        prop_assert_eq!(questions(&writer.into_inner().unwrap()), wanted);
    }
}

#[test]
fn assertions_and_policy_have_columns_whatever_their_spelling() {
    let clean = "ID,Question,Must match,Must offer,Number in range,Must refuse,Max seconds,Tags,Severity,Known failure,Paraphrases\n\
        a1,Dose?,\"[0-9]{1,3}; x|y\",Yes; No,2 to 5,yes,2.5,\"smoke, legal\",critical,Not trained.,How much?|How many?";
    let typed = "test id;QUESTION;Regex;Expected button;number_in_range;Must Refuse;max seconds;Tag;SEVERITY;Known issue;Paraphrase\r\n\
        a1;Dose?;\"[0-9]{1,3}; x|y\";Yes|No;2 to 5;TRUE;2.5;smoke|legal;High;Not trained.;\"How much?\nHow many?\"";
    let wanted = json!([{
        "question": "Dose?", "paraphrases": ["How much?", "How many?"], "must_match": ["[0-9]{1,3}; x|y"], "must_offer": ["Yes", "No"],
        "number_in_range": "2 to 5", "must_refuse": true, "max_seconds": "2.5", "id": "a1", "tags": ["smoke", "legal"],
        "severity": "critical", "known_failure": "Not trained.",
    }]);
    assert_eq!([questions(clean.as_bytes()), questions(typed.as_bytes())], [wanted.clone(), wanted]);
    assert!(
        remarks(b"Q,Must refuse\nDose?,maybe").contains("line 2, column 2: the value of \"Must refuse\" is not valid")
    );
    assert!(remarks(b"Q,Keywords\nDose?,/[0-9]+ mg|g/").contains("looks like a pattern"));
}
