use super::*;
use proptest::prelude::*;

fn hosts(server: &str, api: &str, azure: &str) -> TrackerHosts {
    let [github_server, github_api, azure] = [server, api, azure].map(|url| Url::parse(url).ok());
    TrackerHosts { github_server, github_api, azure }
}

fn read(hosts: &TrackerHosts, url: &str) -> String {
    match hosts.recognise(&Url::parse(url).unwrap()) {
        Ok(Some(TicketAddress::Issue(issue))) => issue.api.to_string(),
        Ok(Some(TicketAddress::WorkItem(item))) => {
            format!("{} {} {}", item.collection, item.project.unwrap_or("-".into()), item.id)
        }
        Ok(None) => "a page".into(),
        Err(problem) => problem.to_string(),
    }
}

#[test]
fn an_issue_is_fetched_from_its_servers_api() {
    let public = "https://api.github.com/repos/o/r/issues/42";
    let own = "https://git.example/api/v3/repos/o/r/issues/42";
    let cases = [
        (hosts("", "", ""), "https://github.com/o/r/issues/42", public),
        (hosts("", "", ""), "http://www.GitHub.com/o/r/issues/42/?a=1#issuecomment-7", public),
        (hosts("https://github.com", "https://api.github.com", ""), "https://github.com/o/r/issues/42", public),
        (hosts("https://git.example/", "", ""), "https://git.example/o/r/issues/42", own),
        (hosts("", "https://git.example/api/v3/", ""), "https://git.example/o/r/issues/42", own),
        (
            hosts("https://a.ghe.com", "", ""),
            "https://a.ghe.com/o/r/issues/42",
            "https://api.a.ghe.com/repos/o/r/issues/42",
        ),
        (
            hosts("", "http://127.0.0.1:9", ""),
            "https://github.com/o/r/issues/42",
            "http://127.0.0.1:9/repos/o/r/issues/42",
        ),
        (hosts("", "", ""), "https://github.com/o/..%2Fx/issues/42", "https://api.github.com/repos/o/..%2Fx/issues/42"),
    ];
    for (hosts, url, api) in cases {
        assert_eq!(read(&hosts, url), api, "{url}");
    }
}

#[test]
fn every_form_of_a_work_items_address_is_read() {
    let guid = "6ce954b1-ce1f-45d1-b94d-e6bf2464ba2c";
    let cloud = [
        ("https://dev.azure.com/org/Auto%20Allies/_workitems/edit/5/", "https://dev.azure.com/org Auto Allies 5"),
        ("http://org@dev.azure.com/org/P/Team/_workItems/edit/5?view=edit", "https://dev.azure.com/org P 5"),
        ("https://dev.azure.com/org/_workitems/edit/5", "https://dev.azure.com/org - 5"),
        ("https://dev.azure.com/org/P/_workitems?id=5&_a=edit", "https://dev.azure.com/org P 5"),
        ("https://dev.azure.com/org/P/_boards/board/t/Team/Stories/?workitem=5", "https://dev.azure.com/org P 5"),
        ("https://dev.azure.com/org/P/_sprints/taskboard/T/P/S1?workitem=5", "https://dev.azure.com/org P 5"),
        ("https://dev.azure.com/org/P/_backlogs/backlog/T/Epics?workitem=5", "https://dev.azure.com/org P 5"),
        ("https://dev.azure.com/org/web/wi.aspx?pcguid=GUID&id=5", "https://dev.azure.com/org - 5"),
        ("https://dev.azure.com/org/GUID/_apis/wit/workItems/5/updates/2", "https://dev.azure.com/org GUID 5"),
        ("https://org.visualstudio.com/P/_workitems/edit/5", "https://org.visualstudio.com/ P 5"),
        (
            "https://org.visualstudio.com/DefaultCollection/P/_workitems/edit/5",
            "https://org.visualstudio.com/DefaultCollection P 5",
        ),
        ("https://org.visualstudio.com/web/wi.aspx?pcguid=GUID&id=5", "https://org.visualstudio.com/ - 5"),
    ];
    for (url, expected) in cloud {
        for base in ["", "https://dev.azure.com/org/"] {
            assert_eq!(read(&hosts("", "", base), &url.replace("GUID", guid)), expected.replace("GUID", guid));
        }
    }
    let on_premises = [
        ("http://s:8080/tfs/C/P/_workitems/edit/5", "http://s:8080/tfs/C P 5"),
        ("http://s:8080/tfs/C/P/Team/_backlogs/board?workitem=5", "http://s:8080/tfs/C P 5"),
        ("http://s:8080/tfs/C/_workitems/edit/5", "http://s:8080/tfs/C - 5"),
        ("http://s:8080/tfs/C/web/wi.aspx?pcguid=G&id=5", "http://s:8080/tfs/C - 5"),
        ("http://s:8080/tfs/web/wi.aspx?pcguid=G&id=5", "http://s:8080/tfs/G - 5"),
    ];
    for (url, expected) in on_premises {
        for base in ["http://s:8080", "http://s:8080/tfs/", "http://s:8080/tfs/C"] {
            assert_eq!(read(&hosts("", "", base), url), expected, "{base}");
        }
    }
    assert_eq!(read(&hosts("", "", "https://s"), "http://s/C/P/_workitems/edit/5"), "https://s/C P 5");
}

#[test]
fn a_token_is_not_offered_to_another_host() {
    let own = hosts("https://git.example", "", "https://boards.example");
    let cases = [
        (&TrackerHosts::default(), "https://github.com.example/o/r/issues/1", "a page"),
        (&TrackerHosts::default(), "https://github.com@other.example/o/r/issues/1", "a page"),
        (&TrackerHosts::default(), "https://shop.example/_boards/x?workitem=1", "a page"),
        (&TrackerHosts::default(), "https://github.com/o/r/pull/1", "is a pull request"),
        (&TrackerHosts::default(), "https://notvisualstudio.com/P/_workitems/edit/1", "set AZURE_DEVOPS_URL"),
        (&own, "https://git.example:8443/o/r/issues/1", "a page"),
        (&own, "https://github.com/o/r/issues/1", "belongs to https://git.example"),
        (&own, "https://dev.azure.com/o/P/_workitems/edit/1", "belongs to https://boards.example"),
        (&own, "https://boards.example:8443/C/P/_workitems/edit/1", "set AZURE_DEVOPS_URL"),
    ];
    for (hosts, url, expected) in cases {
        assert!(read(hosts, url).contains(expected), "{url}: {}", read(hosts, url));
    }
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn any_path_stays_on_the_configured_host(
        path in r"(/(tfs|web|wi\.aspx|_workitems|edit|_apis|wit|issues|5|%2F|%2E%2E|@a|a:b|\\|é|)){0,7}(\?id=5&pcguid=//a)?",
    ) {
        let hosts = hosts("https://s.example", "", "https://s.example");
        match hosts.recognise(&Url::parse(&format!("https://s.example{path}")).unwrap()) {
            Ok(Some(TicketAddress::Issue(IssueAddress { api: url, .. }) | TicketAddress::WorkItem(WorkItemAddress { collection: url, .. }))) => {
                prop_assert_eq!(url.host_str(), Some("s.example"));
            }
            other => prop_assert!(other.is_ok() || path.contains("_workitems") || path.contains("wi.aspx")),
        }
    }
}
