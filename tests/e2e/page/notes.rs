//! Notes, memory and tools on the page.

use super::opened;
use crate::mcp::{ran, write_deploy};

#[test]
fn a_note_is_written_found_and_edited_without_losing_another_edit() {
    let Some((world, browser)) = opened() else { return };
    browser.press("Notes");
    browser.say("금요일에 <b>배포</b>");
    browser.wait_for("version 1");
    browser.press("Close");
    browser.say("plan.md Something else");
    browser.press("Close");
    browser.check_layouts("notes");
    browser.fill("search", "else");
    browser.wait_until("document.querySelectorAll('a.line').length == 1");
    browser.click_in("//main", "plan");
    browser.press("Edit");
    browser.fill("editor", "My edit");
    world.write("plan.md", "An edit of an agent");
    world.output(&["notes", "import", "plan.md"]);
    browser.wait_for("Someone has changed this note");
    browser.check_layouts("editor");
    browser.press("Save");
    browser.wait_for("Nothing was saved");
    browser.press("Replace that with my text");
    browser.wait_for("version 3");
    assert!(world.output(&["notes", "show", "plan"]).contains("My edit"));
    browser.press("Take back the last edit");
    browser.wait_for("version 4");
    assert_eq!(world.output(&["notes", "show", "plan"]), "An edit of an agent\n");
}

#[test]
fn a_line_is_remembered_and_forgotten_and_a_tool_is_run() {
    let Some((world, browser)) = opened() else { return };
    browser.press("Notes");
    browser.press("Memory");
    browser.say("Prefers tabs");
    browser.wait_for("For every agent");
    browser.check_layouts("memory");
    browser.press("Forget");
    browser.wait_for("Forgotten: Prefers tabs");

    write_deploy(&world);
    browser.press("Jobs");
    browser.press("Tools");
    browser.press("Deploy to staging");
    browser.press("Fill in");
    browser.type_in("v9");
    browser.press("Send");
    browser.press("Allow");
    browser.wait_for("deployed");
    assert_eq!(ran(&world), "{\"tag\":\"v9\"}\n");
}
