use dunnage_e2e::{Cmd, Folder, Scope, Signal, wait_for, wait_until};

use crate::{guest, with_token};

#[test]
fn tokens_are_minted_once_the_account_exists_and_renewed_while_they_last() {
    let (namespace, folder) = (guest().new_namespace("tokens"), Folder::empty());
    let mint = "agent mint-token --service-account csi --token-file token --write-kubeconfig narrow --lifetime 10m --renew-every 1s";
    let mut agent = namespace.dunnage(mint).dir(&folder).spawn();
    wait_until("the agent to miss its account", || agent.stderr().contains("not found"));
    namespace.kubectl("create serviceaccount csi").ok();
    wait_until("a kubeconfig", || folder.join("narrow").exists());

    let account = format!("system:serviceaccount:{}:csi", namespace.name());
    Cmd::new("kubectl").env("KUBECONFIG", folder.join("narrow")).words("auth whoami").ok().says(&account);
    let first = folder.read("token");
    let second = wait_for("another token", || Some(folder.read("token")).filter(|token| *token != first));
    for token in [&first, &second] {
        with_token(token, "auth whoami").ok().says(&account);
    }
    agent.signal(Signal::TERM);
    let output = agent.wait();
    assert!(output.success());
    output.says("lasts 10m").never_says(&first);
}

#[test]
fn a_token_for_a_cloud_is_no_key_to_the_cluster() {
    let (namespace, folder) = (guest().new_namespace("tokens"), Folder::empty());
    namespace
        .dunnage("agent mint-token --service-account default --token-file token --audience sts.example.com --once")
        .dir(&folder)
        .ok();
    with_token(&folder.read("token"), "auth whoami").exits(1).says("Unauthorized");
}

#[test]
fn waiting_ends_when_the_api_answers_or_time_is_up() {
    let folder = Folder::empty();
    let wait = || guest().dunnage("agent wait-for-api --kubeconfig late").dir(&folder);
    wait().words("--timeout 1s").exits(2).says("late");
    let waiting = wait().spawn();
    wait_until("the agent to wait", || waiting.stderr().contains("waiting"));
    std::fs::copy(guest().kubeconfig(), folder.join("late")).unwrap();
    assert!(waiting.wait().says("is ready").success());
}
