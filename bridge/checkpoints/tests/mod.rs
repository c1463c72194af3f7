//! These tests run turns and undos on real folders, with the real git.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use engine::command::Part;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::*;

mod shared;

const COMMIT: &str = "git add -A; git commit -qm first";

struct Checkout {
    checkout_root: PathBuf,
    repo: CheckpointRepo,
    _folder: tempfile::TempDir,
}

/// Each file's bytes or each link's target, after a mark of its kind.
type Files = BTreeMap<PathBuf, Vec<u8>>;

impl Checkout {
    fn new(script: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let checkout_root = folder.path().canonicalize().unwrap().join("app");
        fs::create_dir(&checkout_root).unwrap();
        let checkout = Checkout {
            repo: CheckpointRepo::of(&folder.path().join("state"), &checkout_root),
            checkout_root,
            _folder: folder,
        };
        checkout.sh(script);
        checkout
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        let git = "git() { command git -c user.name=t -c user.email=t@example.com -c protocol.file.allow=always \"$@\"; }";
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .args(["-ec", &format!("{git}\n{script}")])
            .current_dir(&self.checkout_root)
            .env("HOME", self.checkout_root.join(".."))
            .output()
            .unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn turn(&self, script: &str) -> TurnRecord {
        self.shared_turn(&[(true, script)])
    }

    /// Each script is a tool call of the agent's, or else the user's own doing.
    fn shared_turn(&self, steps: &[(bool, &str)]) -> TurnRecord {
        let checkpoint = |watched: &BTreeSet<String>| {
            self.repo
                .checkpoint(&CheckpointOptions {
                    is_private: &|_| false,
                    watched,
                    budget: u64::MAX,
                })
                .unwrap()
        };
        let start = checkpoint(&BTreeSet::new());
        let mut attribution = Attribution::new(&start);
        let head = Head::of(&self.checkout_root);
        for (is_agents, script) in steps {
            let named =
                script.split_once("# names ").map(|(_, name)| self.checkout_root.join(name));
            attribution.watch(&self.checkout_root, named.as_slice());
            attribution.advance(checkpoint(&attribution.watched), &self.repo).unwrap();
            self.sh(script);
            let run =
                ToolRun { files: Vec::new(), from: SystemTime::UNIX_EPOCH, to: SystemTime::now() };
            attribution.runs.extend(is_agents.then_some(run));
        }
        let end = checkpoint(&attribution.watched);
        let mut turn = TurnRecord {
            checkout_root: self.checkout_root.clone(),
            start,
            head,
            attribution: Some(attribution),
            ..TurnRecord::default()
        };
        turn.close(end, &self.repo).unwrap();
        turn
    }

    /// Gives the undo's own record.
    fn undo(&self, turn: &TurnRecord, part: Part) -> Result<TurnRecord, Vec<Conflict>> {
        let plan = self.repo.plan(turn, part).unwrap()?;
        self.repo.write(&plan, &self.checkout_root).unwrap();
        let mut record = TurnRecord { end: plan.after, is_undo: true, ..TurnRecord::default() };
        record.start.tree = plan.before;
        Ok(record)
    }

    fn files(&self) -> Files {
        let mut files = Files::new();
        add_files(&self.checkout_root, &mut files);
        files
    }

    #[track_caller]
    fn goes_back_and_forth(&self, script: &str) -> TurnRecord {
        let before = self.files();
        let turn = self.turn(script);
        let after = self.files();
        assert_ne!(before, after, "{script}");
        let undo = self.undo(&turn, Part::AgentChanges).unwrap();
        assert_eq!(self.files(), before, "{script}");
        self.undo(&undo, Part::AgentChanges).unwrap();
        assert_eq!(self.files(), after, "{script}");
        turn
    }
}

/// Adds every file, with all that is in `.git`, so that any write to it shows.
fn add_files(folder: &Path, files: &mut Files) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let data = path.symlink_metadata().unwrap();
        let content = match fs::read_link(&path) {
            _ if data.is_dir() => {
                add_files(&path, files);
                continue;
            }
            Ok(target) => [b"link ", target.as_os_str().as_bytes()].concat(),
            Err(_) => {
                [vec![u8::from(data.permissions().mode() & 0o100 != 0)], fs::read(&path).unwrap()]
                    .concat()
            }
        };
        files.insert(path, content);
    }
}

#[test]
fn every_kind_of_change_goes_back_and_forth_in_every_kind_of_folder() {
    let files = r"seq 50 > long; printf 'a\r\nb\r\n' > crlf.txt; printf '\0\1\2' > binary; echo run > tool; ln -s long link
        mkdir '새 폴더' deep; echo 안녕 > '새 폴더/내 파일.txt'; echo 1 > deep/one; echo '* text=auto eol=lf' > .gitattributes; printf 'no end' > ':(odd)*'";
    let changes = r"mv long moved; echo 51 >> moved; printf 'a\r\nB\r\n' > crlf.txt; printf '\0\3' > binary; chmod +x tool
        ln -sfn /etc link; rm -r '새 폴더'; mv deep real; ln -s real deep; printf 'none' > ':(odd)*'; mkdir -p a/b; : > 'a/b/ -빈
줄'";
    for setup in [
        String::new(),
        "git init -q".into(),
        format!(
            "git init -q; {COMMIT}; echo 2 >> deep/one; git stash -q; echo staged > tool; git add tool"
        ),
    ] {
        let checkout = Checkout::new(&format!("{files}\n{setup}"));
        let turn = checkout.goes_back_and_forth(changes);
        let changes = turn.changes(&checkout.repo, true).unwrap();
        let of = |path: &str| changes.iter().find(|change| change.path() == path).expect(path);
        assert_eq!(
            (
                of("moved").old.as_ref().unwrap().path.as_str(),
                of("moved").lines,
                of("binary").lines
            ),
            ("long", Some((1, 0)), None)
        );
        assert!(of("새 폴더/내 파일.txt").text.ends_with("-안녕\n".as_bytes()));
        checkout.goes_back_and_forth("rm tool link deep; mkdir tool deep; echo in > tool/x; echo file > link; echo y > deep/one; rm -r a; echo flat > a");
    }
}

#[test]
fn the_files_of_a_submodule_and_of_a_nested_repository_count() {
    let checkout = Checkout::new(&format!(
        "(mkdir ../lib; cd ../lib; git init -q; echo one > code; echo out > .gitignore; {COMMIT})
        git init -q; git submodule -q add ../lib vendor/lib; {COMMIT}; git init -q nested; echo a > nested/a"
    ));
    checkout
        .goes_back_and_forth("echo two > vendor/lib/code; echo new > vendor/lib/new; rm nested/a");
    assert!(!checkout.turn("echo built > vendor/lib/out").has_changes);
}

#[test]
fn work_in_a_submodule_that_is_not_checked_out_counts_and_keeps_a_worktree() {
    let checkout = Checkout::new(&format!(
        "(mkdir ../lib; cd ../lib; git init -q; echo one > code; {COMMIT})
        git init -q; git submodule -q add ../lib vendor; {COMMIT}; git submodule -q deinit vendor"
    ));
    checkout.goes_back_and_forth("mkdir vendor/src; echo new > vendor/src/new");

    let (worktree, folder) = worktree::Worktree::make(
        &checkout.checkout_root,
        &checkout.checkout_root,
        "job",
        &Default::default(),
    )
    .unwrap();
    fs::write(folder.join("vendor/new"), "work").unwrap();
    assert!(!worktree.remove_if_spent().unwrap());
    fs::remove_file(folder.join("vendor/new")).unwrap();
    assert!(worktree.remove_if_spent().unwrap() && !folder.exists());
}

#[test]
fn a_worktree_is_no_part_of_its_origins_turn_even_after_git_clean() {
    let checkout = Checkout::new(&format!("git init -q; echo a > file; {COMMIT}"));
    worktree::Worktree::make(
        &checkout.checkout_root,
        &checkout.checkout_root,
        "job",
        &Default::default(),
    )
    .unwrap();
    checkout.sh("git clean -qfdx; test ! -e .panetap/.gitignore");
    assert!(!checkout.turn("echo theirs >> .panetap/worktrees/job/file").has_changes);
}

#[test]
fn a_rename_that_changes_only_case_goes_back_and_forth() {
    let checkout = Checkout::new("mkdir Docs; seq 9 > readme; seq 20 > Docs/page");
    checkout.goes_back_and_forth("mv readme a; mv a README; mv Docs b; mv b docs");
}

#[test]
fn what_a_checkpoint_lacks_is_named_and_never_deleted() {
    let checkout = Checkout::new(
        "git init -q; printf '.env\nbuild/\n*.pyc\n' > .gitignore; mkdir build pkg; echo key > .env; echo kept > build/tracked; git add -f build/tracked
        echo x > pkg/old.pyc; echo a > notes; head -c 6000000 /dev/zero | tee shrinks > stays; echo small > grows; git add .gitignore; git commit -qm first"
    );
    let turn = checkout.turn("printf 'notes\nbuild/\n*.pyc\n' > .gitignore; echo more >> .env; echo b > notes; echo o > build/out; echo changed > build/tracked
        echo new > pkg/new.py; echo tiny > shrinks; head -c 6000000 /dev/zero > grows");
    assert_eq!(Vec::from_iter(&turn.left_out), [".env", "grows", "notes", "shrinks"]);
    checkout.undo(&turn, Part::AgentChanges).unwrap();
    assert_eq!(
        checkout.sh("cat .env notes build/* shrinks; ls pkg; wc -c < grows | tr -d ' '"),
        "key\nmore\nb\no\nkept\ntiny\nold.pyc\n6000000\n"
    );
}

#[test]
fn a_file_that_was_moved_in_stays_and_one_that_has_vanished_is_named() {
    let checkout = Checkout::new("git init -q; printf '/config/secret\n*.local\n' > .gitignore; mkdir config; git init -q lib
        echo a | tee config/plain lib/code tracked > ../outside; echo s > config/secret; echo n > notes.local; echo d > data.local; echo o > ../outside
        touch -t 202001010000 config/* *.local ../outside");
    let turn = checkout.turn("cp -p ../outside copied; mv ../outside moved");
    let has_birth_times = checkout.checkout_root.metadata().unwrap().created().is_ok();
    assert_eq!(
        (turn.left_out.contains("moved"), turn.left_out.contains("copied")),
        (true, !has_birth_times)
    );

    checkout.sh("echo mine > ../notes");
    let turn = checkout.turn("mv ../notes .; echo more >> notes");
    assert_eq!(turn.left_out.contains("notes"), has_birth_times);

    let turn = checkout.turn(
        "mv config settings; mv notes.local tracked; gzip data.local; rm -rf lib; echo new > made",
    );
    assert_eq!(
        Vec::from_iter(&turn.vanished),
        ["config/secret", "data.local", "lib/.git", "notes.local"]
    );
    checkout.undo(&turn, Part::AgentChanges).unwrap();
    assert_eq!(
        checkout.sh(
            "cat config/plain settings/secret tracked lib/code; gunzip < data.local.gz; cat made"
        ),
        "a\ns\nn\na\nd\nnew\n"
    );
}

#[test]
fn a_private_file_comes_back_private() {
    let checkout =
        Checkout::new("chmod 755 .; echo a > moved; echo b > deleted; chmod 600 moved deleted");
    let undo =
        checkout.undo(&checkout.turn("mv moved other; rm deleted"), Part::AgentChanges).unwrap();
    assert_eq!(checkout.sh("find . -type f -perm 600 | sort"), "./deleted\n./moved\n");
    checkout.undo(&undo, Part::AgentChanges).unwrap();
    assert_eq!(checkout.sh("find . -type f -perm 600"), "./other\n");

    let checkout = Checkout::new(
        "chmod 700 .; mkdir -m 700 keys; echo a > keys/one; echo b > replaced; echo c > deleted; echo d > opened; chmod 600 replaced deleted opened",
    );
    checkout.turn("chmod 644 opened; echo d >> opened");
    let turn = checkout.turn("rm -r keys replaced deleted; echo new > replaced; echo e >> opened");
    checkout.undo(&turn, Part::AgentChanges).unwrap();
    assert_eq!(checkout.sh("find * ! -perm -044 | sort"), "deleted\nkeys\nreplaced\n");
}

#[test]
fn checkouts_overlap_where_one_holds_the_other_but_for_a_worktree() {
    let overlaps = |inner: &str| worktree::overlap(Path::new(inner), Path::new("/app"));
    assert_eq!(
        ["/app", "/app/vendor/lib", "/", "/apple", "/app/.panetap/worktrees/a"].map(overlaps),
        [true, true, true, false, false]
    );
}

#[test]
fn later_edits_are_kept_and_a_conflict_writes_nothing() {
    let checkout = Checkout::new(
        "seq 40 > list; seq 100 140 > old; echo x > secret; chmod 600 secret; printf '\\0a' > binary",
    );
    let turn = checkout.turn("sed -e 's/^3$/three/' -e 's/^37$/late/' list > next; mv next list; mv old new; echo y > secret; printf '\\0b' > binary; echo made > made");
    let clashes = [
        ("sed 's/three/mine/' list > next; mv next list", "list", "mine\n=======\n3\n"),
        ("rm list", "list", ""),
        ("echo more >> made", "made", ""),
        ("printf '\\0c' > binary", "binary", ""),
        ("echo other > old", "old", ""),
        ("mkdir old; echo other > old/file", "old", ""),
    ];
    for (edit, path, lines) in clashes {
        let edit = checkout.turn(edit);
        let files = checkout.files();
        let conflicts = checkout.undo(&turn, Part::AgentChanges).unwrap_err();
        assert!(
            matches!(&conflicts[..], [only] if only.path == path && only.lines.contains(lines)),
            "{conflicts:?}"
        );
        assert_eq!(checkout.files(), files);
        checkout.undo(&edit, Part::AgentChanges).unwrap();
    }

    checkout.sh("sed 's/^20$/mine/' list > next; mv next list; echo mine >> new");
    checkout.undo(&turn, Part::Hunk(1, 1)).unwrap();
    assert_eq!(checkout.sh("sed -n '3p;20p;37p' list"), "three\nmine\n37\n");
    checkout.undo(&turn, Part::AgentChanges).unwrap();
    assert_eq!(
        checkout.sh("sed -n '3p;20p;37p' list; tail -n 1 old; ls; ls -l secret | cut -c -10"),
        "3\nmine\n37\nmine\nbinary\nlist\nold\nsecret\n-rw-------\n"
    );
    assert!(checkout.repo.plan(&turn, Part::AgentChanges).unwrap().unwrap().paths().is_empty());
}

#[test]
fn a_file_that_is_saved_in_the_middle_of_an_undo_is_not_overwritten() {
    let checkout = Checkout::new("echo old > file");
    let plan =
        checkout.repo.plan(&checkout.turn("echo new > file"), Part::AgentChanges).unwrap().unwrap();
    checkout.sh("echo theirs > file");
    assert!(checkout.repo.write(&plan, &checkout.checkout_root).is_err());
    assert_eq!(checkout.sh("ls -A; cat file"), "file\ntheirs\n");
}

#[test]
fn the_diff_against_head_has_new_files_and_leaves_the_repository_as_it_was() {
    for (commit, expected) in
        [(COMMIT, &["edited", "새 파일"][..]), ("", &["edited", "touched", "새 파일"])]
    {
        let checkout = Checkout::new(&format!(
            "git init -q; echo a | tee touched > edited; {commit}\ntouch -t 202001010000 touched; echo b > edited; echo c > '새 파일'"
        ));
        let index = fs::read(checkout.checkout_root.join(".git/index")).ok();
        let changes = since_commit(&checkout.checkout_root, "HEAD").unwrap();
        assert_eq!(changes.iter().map(Change::path).collect::<Vec<_>>(), expected);
        assert!(
            changes[0].text.ends_with(b"+b\n") && changes.last().unwrap().text.ends_with(b"+c\n")
        );
        assert_eq!(fs::read(checkout.checkout_root.join(".git/index")).ok(), index);
    }
}

/// Gives a random command for one of a few paths that get in each other's way. The command may well
/// fail.
fn random_edit(random: &mut StdRng) -> String {
    let mut path =
        || format!("'{}'", ["a", "b", "a/c", "a/c/d", "한 글", "b/e"].choose(random).unwrap());
    let (path, other) = (path(), path());
    let number = random.random_range(0..1000);
    let line = random.random_range(1..30);
    let make_room = format!("mkdir -p \"$(dirname {path})\" && rm -rf {path}");
    let edits = [
        format!("{make_room} && seq {number} {} > {path}", number + 30),
        format!("{make_room} && printf '\\0{number}\\377' > {path}"),
        format!("{make_room} && printf 'x\\r\\n{number}' > {path}"),
        format!("{make_room} && ln -s nowhere{number} {path}"),
        format!("rm -rf {path}"),
        format!("chmod +x {path}"),
        format!("mv {path} {other}"),
        format!("sed -e '{line}s/$/ {number}/' -e '$d' {path} > ../next && cat ../next > {path}"),
    ];
    format!("{{ {}; }} 2> /dev/null || true\n", edits.choose(random).unwrap())
}

#[test]
fn undo_then_redo_gives_back_the_same_bytes() {
    let (mut undone, mut merged) = (0, 0);
    for seed in 0..60 {
        let random = &mut StdRng::seed_from_u64(seed);
        let [start, work, later] = [8, 4, seed % 3]
            .map(|count| (0..count).map(|_| random_edit(random)).collect::<String>());
        let checkout = Checkout::new(&start);
        let before = checkout.files();
        let turn = checkout.turn(&work);
        checkout.sh(&later);
        let files = checkout.files();
        let changes = turn.changes(&checkout.repo, true).unwrap();
        let part = match changes
            .iter()
            .position(|change| change.is_edit() && !change.hunks().is_empty())
        {
            Some(file) if seed % 2 == 1 => Part::Hunk(file, 0),
            _ if seed % 4 == 1 && !changes.is_empty() => {
                Part::File(random.random_range(0..changes.len()))
            }
            _ => Part::AgentChanges,
        };
        let undo = checkout.undo(&turn, part);
        if later.is_empty() && part == Part::AgentChanges {
            assert_eq!(checkout.files(), before, "seed {seed}");
        }
        if let Ok(undo) = undo {
            let has_written = usize::from(checkout.files() != files);
            undone += has_written;
            merged += has_written * usize::from(!later.is_empty());
            checkout.undo(&undo, Part::AgentChanges).unwrap();
        }
        assert_eq!(checkout.files(), files, "seed {seed}");
    }
    assert!(undone >= 30 && merged >= 15, "{undone} {merged}");
}
