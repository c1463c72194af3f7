//! The answers that a question for text suggests, and the words that it must not.

use pane_parser::{Kind, State};

use crate::{Blocked, read};

fn suggested(question: &str) -> Vec<String> {
    let State::Prompt(prompt) = read(question, Blocked("tool")).state else { panic!("{question}") };
    assert_eq!(prompt.kind, Kind::Text, "{question}");
    prompt.suggestions.into_iter().map(|own| own.text).collect()
}

#[test]
fn a_question_for_text_suggests_what_it_names_or_implies() {
    let cases: [(&str, &[&str]); 45] = [
        (
            "Select: (1) theirs, (2) yours,\n  (12) theirs, then yours,\n  (a) abort: ",
            &["1", "2", "12", "a"],
        ),
        ("Rotate the keys now? ", &["y", "n"]),
        ("Seed the database again? ", &["y", "n"]),
        ("Choose `c` to commit, `r` to roll back, `force` to leave: ", &["c", "r", "force"]),
        ("Rename 'foo' to bar and 'baz' to qux? ", &["y", "n"]),
        ("Package manager (apt/brew/nix): ", &["apt", "brew", "nix"]),
        ("작업 1. 등록, 2. 조회, 3. 끝 > ", &["1", "2", "3"]),
        ("Verbose (True/False): ", &["True", "False"]),
        ("Cache [on/off]: ", &["on", "off"]),
        ("Delete these columns: ['a', 'b']? ", &["y", "n"]),
        ("Output format (json/yaml/csv): ", &["json", "yaml", "csv"]),
        ("Source file type (c/go/rust): ", &["c", "go", "rust"]),
        ("alignment type(min/opt)  [optimal]/minimal? ", &["optimal", "minimal"]),
        ("Two are down (web, db). Restart which? ", &["web", "db"]),
        ("Choose a shell (bash, zsh). Leave blank to skip: ", &["bash", "zsh"]),
        ("Force-push the history to origin? ", &["y", "n"]),
        ("docs/a.txt, Create this directory? ", &["y", "n"]),
        ("Axis (x, y, z): ", &["x", "y", "z"]),
        ("Stage (dev, prod). Default is dev: ", &["dev", "prod"]),
        ("Shall I pull it? (1/2)  [ynW...], or ? for more options: ", &["y", "n", "w"]),
        ("Record these? [Yglqk...], or ? for more options: ", &["y", "g", "l", "q", "k"]),
        ("Partition type?  primary/extended? ", &["primary", "extended"]),
        ("Are you sure you want to release `m': ", &["y", "n"]),
        ("Remove  docs/old? ", &["y", "n"]),
        ("New state?  [on]/off? ", &["on", "off"]),
        ("Profile? (minimal/default/full) [default] ", &["minimal", "default", "full"]),
        ("Clear all breaks? ", &["y", "n"]),
        ("Enter a linter. rubocop/standard/(none): ", &["rubocop", "standard", "none"]),
        ("Retry/Ignore/Cancel? ", &["Retry", "Ignore", "Cancel"]),
        ("Abort (a), Retry (r) or Ignore (i)? ", &["a", "r", "i"]),
        ("덮어쓰기(o), 건너뛰기(s): ", &["o", "s"]),
        ("1.추가 2.삭제 : ", &["1", "2"]),
        ("Mode (1. Fast, 2. Safe): ", &["1", "2"]),
        ("Protocol (http, unix) [http]: ", &["http", "unix"]),
        ("Stage [dev/prod] (dev): ", &["dev", "prod"]),
        ("Install missing packages (curl, git)? ", &["y", "n"]),
        ("Enter number to select, n) next, q) quit: ", &["n", "q"]),
        ("Words [12/15/18]: ", &["12", "15", "18"]),
        ("Level {debug,info}: ", &["debug", "info"]),
        ("Shell, one of: bash, zsh or fish: ", &["bash", "zsh", "fish"]),
        ("환경 (개발, 운영): ", &["개발", "운영"]),
        ("Store (1 - disk, default - memory): ", &["1", ""]),
        ("Type 'q' to quit, or Enter to go on: ", &["q", ""]),
        ("It exists. Do you want to override? ", &["y", "n"]),
        ("파일을 삭제할까요? ", &["y", "n"]),
    ];
    for (question, wanted) in cases {
        assert_eq!(suggested(question), wanted, "{question}");
    }
}

#[test]
fn a_default_or_a_description_of_the_answer_is_not_suggested() {
    for question in [
        "Output folder (src/lib): ",
        "Date format (Y/m/d): ",
        "Born (d/m/y): ",
        "Describe the change? ",
        "About to restart (web, db). Reason: ",
        "Deploying (api, web) to prod. Ticket: ",
        "Push it? (y/n) Default branch: ",
        "Size of the volume [K/M/G]: ",
        "Restore point to use? ",
        "Are you sure, write DESTROY to confirm: ",
        "Title [Yesterday...], or a new one: ",
        "Middle name [N/A]: ",
        "Username (a-z, 0-9): ",
        "Folder for this file type (docs/api/v1): ",
        "File system type  [ext2]? ",
        "Zone [Asia/Seoul]: ",
        "Name the file you want to open now? ",
        "Package (acme/shop/api): ",
        "Package name (acme/shop/api): ",
        "Repository (owner/name): ",
        "Born (dd/mm/yyyy): ",
        "Due (01/02/2027): ",
        "Tags [red, green, blue]: ",
        "Author (first, last): ",
        "Port (e.g. 80, 443): ",
        "Wait (s=seconds, m=minutes): ",
        "Features (ssl, zlib), comma-separated: ",
        "Next page (Return/Space): ",
        "Choose a server (1 to 5, q to quit): ",
        "Enter A to Z or 0 to 9: ",
        "Start time [9:00 - 5:30]: ",
        "Press Enter to continue, Ctrl + C to abort: ",
        "Press [Enter] to continue or [Ctrl] + [C] to abort: ",
        "[k]eep, [d]elete, [da] delete all, [q]uit: ",
        "(r)etry, (s)kip, or type a new path: ",
        "1) dev 2) prod 10) staging: ",
        "Enter y to use the default, n to skip, or type a path: ",
        "Action (y=yes, n=no, all=everything): ",
        "Platform (linux/amd64): ",
        "Memory size (MB or GB): ",
        "생년월일 (년/월/일): ",
        "Name of the file(s) or folder(s): ",
        "Time (s), distance (m): ",
        "Date/Time? ",
        "Kill PID? ",
        "Which target? linux/amd64/v2? ",
        "Organization Name (eg, company) [Acme]:",
        "Region (ex, us-east-1): ",
        "Pick the axis x, y or n: ",
        "Copyright (c) Acme, section (a) applies. Name: ",
        "Commit message? ",
        "Type DELETE to confirm. Are you sure? ",
        "이름을 뭐로 할까요? ",
        "Continue? ",
        "계속할까요? ",
        "Save as? ",
        "Overwrite or append? ",
        "Delete which file? ",
        "Use Local, Remote, Skip? ",
        "어느 파일을 삭제할까요? ",
    ] {
        assert_eq!(suggested(question), [""; 0], "{question}");
    }
}

#[test]
fn answers_that_the_rows_above_offer_are_suggested() {
    let cases: [(&str, &[&str]); 25] = [
        ("y = generate\ne = edit\nn = skip\nChoice: ", &["y", "e", "n"]),
        ("│ 1) Save │\n│ 2) Load │\n│ 0) Exit │\nChoice: ", &["1", "2", "0"]),
        ("# 1) Save #\n# 2) Load #\n# 9) Exit #\nChoice: ", &["1", "2", "9"]),
        ("Options: [1] Fast  [2] Full\nMode [1]: ", &["1", "2"]),
        ("Press 1 for staging\nPress 2 for production\n> ", &["1", "2"]),
        ("Type r to retry\nType s to skip\nChoice: ", &["r", "s"]),
        ("1 = weak\n2 = full\nm = back\n\nYour decision? ", &["1", "2", "m"]),
        ("You can keep (l)ocal, or take (o)ther.\nWhat do you want to do? ", &["l", "o"]),
        ("Option 1: mine\nOption 2: theirs\nWhich one? ", &["1", "2"]),
        ("[INFO] 1) Backup\n[INFO] 2) Restore\nChoice: ", &["1", "2"]),
        ("#  1) Start  #\n#  2) Stop   #\n##############\nChoice: ", &["1", "2"]),
        ("Engines: sqlite, postgres\nEngine [sqlite]: ", &["sqlite", "postgres"]),
        ("Available themes:\n - light\n - dark\nTheme: ", &["light", "dark"]),
        ("Sizes:\n\n  small large\n\nSize [small]: ", &["small", "large"]),
        ("Select a mode.\n1 = fast\n(may lose data)\n\n2 = safe\n(is slow)\n\nMode: ", &["1", "2"]),
        ("Which one?\n1. red\n2. blue\nPress Enter for the first.\n> ", &["1", "2"]),
        ("│ 1 - save │\n│ 2 - load │\n└──────────┘\nYour choice: ", &["1", "2"]),
        ("  a  abort    c  continue\nInterrupted? ", &["a", "c"]),
        ("Commands: [o]pen, [q]uit\nserver> ", &["o", "q"]),
        ("Use SSL? t/f: ", &["t", "f"]),
        ("[1] Start [2] Stop [q] Quit\nChoice: ", &["1", "2", "q"]),
        ("a) Start b) Stop\nChoice: ", &["a", "b"]),
        ("Command (e/encrypt, d/decrypt): ", &["e", "d"]),
        ("<ENTER> to check again, [s] to skip or [q] to quit: ", &["", "s", "q"]),
        ("Run the script? (This could take an hour) ", &["y", "n"]),
    ];
    for (screen, wanted) in cases {
        let State::Prompt(prompt) = read(screen, Blocked("script")).state else {
            panic!("{screen}")
        };
        let texts: Vec<&str> = prompt.suggestions.iter().map(|own| &*own.text).collect();
        assert_eq!(texts, wanted, "{screen}");
    }
}

#[test]
fn steps_answers_and_menus_of_earlier_questions_are_not_suggested() {
    let screens = [
        "Keywords: web, cli\nLicense: ",
        "W: Some files failed\nE: No such package\nAction? ",
        "M - app.js\nD - old.js\nAction (commit or abort): ",
        "Options: [1] Start  [2] Stop\nServer address: ",
        "Press 1 for staging\nPress 2 for production\nWhich region? ",
        "M - app.js\nA - new.js\nSelect a file: ",
        "Press r to reload\nPress q to quit\nRegion: ",
        "Options: [1] Fast  [2] Full\nName of the backup: ",
        "Copy a/config.yml or b/config.yml? ",
        "Forum (e.g. r/python, u/someone): ",
        "[A]dd [D]elete\n[L]ist [Q]uit\nChoice: ",
        "Tasks\n[a] Add [d] Delete\n[l] List [q] Quit\nChoice: ",
        "1. Open the page\n2. Copy the code\nIt lasts ten minutes.\nPaste the code: ",
        "1) keep\n2) drop\nChoose: 1\nChoose a name: ",
        "Which one?\n1) keep\n2) drop\n#? 2\nPlease enter the place: ",
        "Which one?\n1) keep\n2) drop\n?# 2\nPlease enter the place: ",
        "1) keep\n2) drop\nChoose [1]:\nWhich folder: ",
        "Which one?\n1) keep\n2) drop\n2\nWhich folder: ",
        "2 files were found\n3 were skipped\nChoose a folder: ",
        "Available updates: curl, git\nInstall them? ",
        "Not available: docker, podman\nRuntime: ",
        "Invalid options: fast, loud\nMode: ",
        "Available databases: shop, blog\nName for the new database: ",
        "1 file changed\n2 files deleted\nChoose a folder: ",
        "Which one?\n1) keep\n2) drop\nWe will keep it.\nNumber of copies: ",
        "[INFO] 1. Checking disk\n[INFO] 2. Checking network\nWhich host? ",
        "1) Start 2) Stop\n3) Restart 9) Quit\nChoice: ",
        "Step 1: built\nStep 2: tested\nWhich region? ",
        "a  add\nd  delete\nYour email: ",
    ];
    for screen in screens {
        let State::Prompt(prompt) = read(screen, Blocked("script")).state else {
            panic!("{screen}")
        };
        assert!(prompt.suggestions.iter().all(|own| ["y", "n"].contains(&&*own.text)), "{screen}");
    }
}
