//! The migrations, on the database that a release has written, and what the store retains.

use bots::{ChatId, Thread, UserId};
use engine::SessionId;
use engine::model::{Task, TurnState};

use super::{DATABASE, Store, TurnFilter, connect};
use crate::jobs::{Cause, End, Run};

#[tokio::test]
async fn what_has_a_new_name_or_a_new_type_keeps_its_value() {
    let folder = tempfile::tempdir().unwrap();
    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/databases/0.1.0.db");
    std::fs::copy(released, folder.path().join(DATABASE)).unwrap();
    // The release's own file has no value in these places.
    let fill = r#"
        UPDATE turns SET turn = json_set(turn, '$.company', json('["other"]'), '$.untold', '[1]');
        UPDATE sessions SET memory = json_insert(memory, '$.queue[#]',
            json_set(memory -> '$.queue[0]', '$.task.message', 'second', '$.user', 1234567890123456789));
        INSERT INTO threads VALUES ('discord', 0, 'direct', '7');
        INSERT INTO pairings VALUES ('discord', 0, -100)"#;
    let old = connect(folder.path()).await.unwrap();
    sqlx::query(fill).execute(&old).await.unwrap();
    old.close().await;

    let store = Store::open(folder.path()).await.unwrap();
    let turn = store.turns(TurnFilter::All).await.unwrap().remove(0);
    assert_eq!(turn.checkout_root, turn.folder);
    assert_eq!(turn.concurrent_sessions, ["other".to_owned()].into());
    assert_eq!(turn.note_for_agent.as_deref(), Some("[1]"));
    assert_eq!(store.turns(TurnFilter::Checkout(&turn.folder)).await.unwrap().len(), 2);

    let (pane, saved) = store.sessions().await.unwrap().remove(0);
    let users: Vec<&str> = saved.queue.iter().map(|queued| &*queued.author.user.0).collect();
    assert_eq!(users, ["42", "1234567890123456789"]);
    assert_eq!(
        (saved.turn, &saved.queue[1].task),
        (TurnState::Perhaps, &Task::Message("second".into()))
    );

    let thread = store.thread("telegram", Some(&ChatId("42".into())), &pane.session_id()).await;
    assert_eq!(thread.unwrap(), Some(Thread("42/701".into())));
    let direct = store.thread("discord", None, &SessionId("direct".into())).await;
    assert_eq!(direct.unwrap(), Some(Thread("7".into())));
    assert_eq!(store.pairings("telegram").await.unwrap().users, [UserId("42".into())]);
    let unpaired = store.pairings("discord").await.unwrap();
    assert_eq!((unpaired.users, unpaired.chat), (Vec::new(), Some(ChatId("-100".into()))));
}

#[tokio::test]
async fn a_busy_job_does_not_push_the_recent_runs_of_another_out_of_the_history() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).await.unwrap();
    let run = |number: i64, name: String| {
        let end = Some(End { at: number, status: 0, cause: Cause::Succeeded });
        Run { id: number.to_string(), name, end, ..Run::default() }
    };
    let runs =
        (0..2100).map(|number| run(number, if number < 8 { "backup" } else { "ping" }.into()));
    store.save_runs(&runs.collect::<Vec<_>>(), &[], &[], &[]).await.unwrap();
    let recent = store.recent_runs().await.unwrap();
    let ids: Vec<&str> = recent.iter().map(|run| &*run.id).collect();
    assert_eq!(ids, ["2099", "2098", "2097", "2096", "2095", "7", "6", "5", "4", "3"]);
    assert_eq!(store.runs(None, usize::MAX).await.unwrap().len(), 2005);

    let runs = (2100..5200).map(|number| run(number, number.to_string()));
    store.save_runs(&runs.collect::<Vec<_>>(), &[], &[], &[]).await.unwrap();
    assert_eq!(store.runs(None, usize::MAX).await.unwrap().len(), 3000);
}
