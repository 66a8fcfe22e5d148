//! `clipwright build`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{Run, clipwright, corpus, glb_json};

const HEAD: &str =
    "[characters]\nhero = 'hero.glb'\n[clips]\nidle = { from = 'moves.glb::idle', duration = 0.8 }\n";

pub struct Project(pub TempDir);

impl Project {
    /// The demo's bare knight, motions and one sound, with no recipe.
    pub fn bare() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for (from, to) in
            [("knight.rest.glb", "hero.glb"), ("moves.glb", "moves.glb"), ("hit-take-1.wav", "hit.wav")]
        {
            fs::copy(crate::demo::folder().join(from), project.at(to)).unwrap();
        }
        project
    }

    pub fn new(recipe: &str) -> Self {
        let project = Self::bare();
        project.write("clipwright.toml", recipe);
        project
    }

    pub fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(name).parent().unwrap()).unwrap();
        fs::write(self.at(name), bytes).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.at(name)).unwrap()
    }

    pub fn build(&self, flags: &[&str]) -> Run {
        clipwright(&self.0, ["build"].iter().chain(flags))
    }

    fn start(&self, flags: &[&str]) -> Child {
        let mut command = Command::new(crate::common::program());
        command.current_dir(&self.0).arg("build").args(flags).stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().unwrap()
    }

    fn has_report(&self, folder: &str) -> bool {
        ["report.json", "report.html"].iter().any(|name| self.at(folder).join(name).exists())
    }

    fn differences(&self) -> Value {
        self.build(&["--verify", "--json"]).exits(1).json()["differences"].clone()
    }
}

pub fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(
            |path| {
                if path.is_dir() { files(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() }
            },
        )
        .collect()
}

fn wait_for(is_so: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !is_so() && start.elapsed() < Duration::from_secs(120) {
        std::thread::sleep(Duration::from_millis(2));
    }
    is_so()
}

#[test]
fn the_committed_schema_is_current() {
    let committed =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/recipe.schema.json")).unwrap();
    let current = clipwright(".", ["build", "--schema"]).exits(0).stdout;
    assert!(
        committed.replace('\r', "") == current,
        "run `clipwright build --schema > docs/recipe.schema.json`"
    );
}

#[test]
fn a_mistake_is_refused_at_its_line_with_the_way_out() {
    let project = Project::bare();
    for (tail, words) in [
        ("walk = { from = 'moves.glb::walk', miror = true }", ["line 5", "did you mean `mirror`?"]),
        ("[clips.walk]\nfrom = 'moves.glb::walk'\nspeed = '1,5'", ["line 7", "a number like 1.5"]),
        ("walk = { from = 'moves.glb::walk', trim = [0,5, 1,5] }", ["line 5", "a list of 2"]),
        ("walk = { from = 'moves.glb::walk', root = 'inplace' }", ["line 5", "\"in-place\""]),
        ("walk = \"clips\\Walk.fbx\"", ["line 5", "write paths with `/`"]),
        ("walk = { speed = 2 }", ["line 5", "has no motion"]),
        ("walk = 'moves.glb'", ["7 are picked", "`include`"]),
        ("walk = { from = 'moves.glb::walk', graft = true }", ["line 5", "leave out `graft`"]),
        ("bash = { move = 'shield-bsah' }", ["line 5", "did you mean shield-bash?"]),
        ("bash = { move = 'shield-bash', sound = 'hti' }\n[sounds]\nhit = 'hit.wav'", ["line 5", "\"hit\""]),
        ("[slots]\nrun_left = 'idle'", ["line 6", "did you mean `runLeft`?"]),
        ("[slots]\nguard = 'idel'", ["line 6", "did you mean \"idle\"?"]),
        ("[sound]", ["line 5", "did you mean `sounds`?"]),
        ("[criteria.limits]\nslide = 4\nflor = 1", ["line 7", "did you mean `floor`?"]),
        ("[[steps]]\nrun = ['x']", ["line 5", "has no `outputs`"]),
        ("[[steps]]\nrun = ['x']\noutputs = ['hero.glb']", ["line 7", "an input"]),
    ] {
        project.write("clipwright.toml", format!("{HEAD}{tail}"));
        project.build(&[]).refuses(&words);
    }
    project.write("clipwright.toml", "version = 2\nnew = 1");
    project.build(&[]).refuses(&["version 2", "update clipwright"]);
}

#[test]
fn the_same_bytes_come_from_any_folder_encoding_and_thread_count() {
    let project = Project::new(HEAD);
    project.build(&["--threads", "1"]).exits(0);
    let first = files(project.0.path());
    clipwright(project.at("build"), ["build", "../clipwright.toml", "--threads", "2"]).exits(0);
    assert!(first == files(project.0.path()));

    let windows = format!("\u{feff}{}", HEAD.replace('\n', "\r\n\r\n").replace("'hero", "\t'.\\hero"));
    project.write("clipwright.toml", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    project.build(&[]).exits(0);
    assert!(first[&project.at("build/hero.glb")] == fs::read(project.at("build/hero.glb")).unwrap());
}

#[test]
fn a_build_that_cannot_finish_leaves_no_report_and_keeps_the_last_glb() {
    let good = format!("output = 'out'\n{HEAD}");
    let project = Project::new(&good);
    project.build(&[]).exits(0);
    let built = files(&project.at("out"));
    for (recipe, word) in [
        (good.replace("moves.glb", "gone.fbx"), "no such file"),
        (good.replace("duration = 0.8", "trim = [0, 99]"), "cannot be trimmed"),
        ("}} not TOML".to_owned(), "line 1"),
    ] {
        built.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
        project.write("clipwright.toml", recipe);
        project.build(&[]).refuses(&[word]);
        assert!(!project.has_report("out"), "{word}");
        assert!(fs::read(project.at("out/hero.glb")).unwrap() == built[&project.at("out/hero.glb")]);
        assert_eq!(project.differences(), json!([{"file": "out/report.json", "state": "missing"}]));
    }
}

#[test]
fn verify_names_what_differs_and_changes_nothing() {
    let project = Project::new(&format!("{HEAD}[sounds]\nhit = 'hits'"));
    project.write("hits/a.wav", fs::read(project.at("hit.wav")).unwrap());
    project.build(&[]).exits(0);
    project.build(&["--verify"]).exits(0);
    project.write("clipwright.toml", project.text("clipwright.toml") + "\n");
    project.write("hits/b.wav", "");
    project.write("moves.glb", "other");
    project.write("build/report.html", "");
    fs::remove_file(project.at("build/hero.glb")).unwrap();
    let before = files(project.0.path());
    let expected = [
        ("build/hero.glb", "missing"),
        ("build/report.html", "changed"),
        ("clipwright.toml", "changed"),
        ("hits/b.wav", "new"),
        ("moves.glb", "changed"),
    ];
    assert_eq!(
        project.differences(),
        json!(expected.map(|(file, state)| json!({"file": file, "state": state})))
    );
    assert!(before == files(project.0.path()));
}

#[test]
fn only_its_own_files_are_replaced_or_deleted() {
    let project = Project::new(&format!("output = '.'\n{HEAD}"));
    project.build(&["--force"]).refuses(&["hero.glb", "also an input"]);

    project.write("clipwright.toml", format!("{HEAD}[sounds]\nhit = 'hit.wav'"));
    project.write("build/notes.txt", "mine");
    project.write("build/hero.glb", "mine");
    project.build(&[]).refuses(&["hero.glb", "no build wrote it", "--force"]);
    assert_eq!(project.text("build/hero.glb"), "mine");
    project.build(&["--force"]).exits(0);

    project.write("build/hero.config.ts", "my edit");
    project.write("build/sounds/hit-rank.wav", "my mix");
    project.write("clipwright.toml", HEAD);
    project.build(&[]).exits(0);
    assert!(!project.at("build/sounds/hit-1.wav").exists());
    let kept = ["notes.txt", "hero.config.ts.1.bak", "sounds/hit-rank.wav"];
    assert_eq!(kept.map(|name| project.text(&format!("build/{name}"))), ["mine", "my edit", "my mix"]);
}

#[test]
fn a_killed_build_leaves_no_report_and_builds_at_once_agree() {
    let project = Project::new(HEAD);
    project.build(&[]).exits(0);
    let good = fs::read(project.at("build/hero.glb")).unwrap();
    project.write("clipwright.toml", HEAD.replace("0.8", "0.9"));
    let mut build = project.start(&[]);
    wait_for(|| project.at("build/.clipwright/stage").exists());
    build.kill().and(build.wait()).unwrap();
    if project.has_report("build") {
        project.build(&["--verify"]).exits(0);
    } else if fs::read(project.at("build/hero.glb")).unwrap() != good {
        crate::gltf::assert_valid(project.at("build/hero.glb"));
    }
    for mut build in [(); 3].map(|()| project.start(&[])) {
        assert!(build.wait().unwrap().success());
    }
    project.build(&["--verify"]).exits(0);
}

#[test]
fn watch_outlives_an_error_and_follows_the_recipe() {
    let project = Project::new(HEAD);
    let mut watch = project.start(&["--watch"]);
    let built = wait_for(|| project.at("build/report.json").exists());
    project.write("clipwright.toml", HEAD.replace("moves.glb", "later.glb"));
    let withdrawn = wait_for(|| !project.has_report("build"));
    fs::rename(project.at("moves.glb"), project.at("later.glb")).unwrap();
    let rebuilt = wait_for(|| project.at("build/report.json").exists());
    watch.kill().and(watch.wait()).unwrap();
    assert!(built && withdrawn && rebuilt);
    assert!(project.text("build/report.json").contains("later.glb"));
}

#[test]
fn a_step_counts_only_if_it_is_allowed_in_time_and_writes_its_outputs() {
    let recipe = |more: &str| {
        format!(
            "[characters]\nhero = 'hero.glb'\n[[steps]]\nrun = ['node', 'step.js', 'build', 'log/a.json', '{{output}}/hero.glb', '$HOME; x']\noutputs = ['log/a.json']\n{more}"
        )
    };
    let project = Project::new(&recipe(""));
    let failure = |flags: &[&str]| {
        let report = project.build(&[flags, &["--json"]].concat()).exits(1).json();
        assert!(report["passed"] == false && project.text("build/report.html").contains("<title>Failed"));
        assert!(!project.at("log/a.json").exists());
        report["steps"][0].to_string()
    };
    project.write(
        "step.js",
        "require('fs').writeFileSync(process.argv[3], JSON.stringify(process.argv.slice(2)))",
    );
    assert!(failure(&[]).contains("--allow-run"));

    project.write("log/a.json", "mine");
    project.build(&["--allow-run"]).exits(0);
    assert_eq!(project.text("log/a.json.1.bak"), "mine");
    let words: Vec<String> = serde_json::from_str(&project.text("log/a.json")).unwrap();
    assert_eq!([&words[0], &words[3]], ["build", "$HOME; x"]);
    assert!(words[1..3].iter().all(|path| Path::new(path).is_absolute() && Path::new(path).is_file()));

    project.write("step.js", "console.log('licence expired')");
    let step = failure(&["--allow-run"]);
    assert!(step.contains("did not write log/a.json") && step.contains("licence expired"), "{step}");
    assert_eq!(project.differences(), json!([]));

    project.write("step.js", "setTimeout(() => {}, 60000)");
    project.write("clipwright.toml", recipe("timeout_s = 0.2"));
    assert!(failure(&["--allow-run"]).contains("time limit"));
}

#[test]
fn names_stay_text_in_the_page_the_module_and_file_names() {
    let names = ["<script>alert(1)</script>", "../x", "__proto__", "\"});\n`${a}`=>"];
    let clip = |name| {
        format!(
            "{} = {{ from = 'moves.glb::jump', trim = [0, 0.2], events.'<script>' = [0.1], sound = '../s' }}\n",
            json!(name)
        )
    };
    let head = HEAD.replace(
        "hero = 'hero.glb'",
        "'../<script>' = { file = 'hero.glb', export = [{ for = 'unreal', split = true }] }",
    );
    let project = Project::new(&format!("{head}{}[sounds]\n'../s' = 'hit.wav'", names.map(clip).concat()));
    let before = files(project.0.path());
    let report = project.build(&["--json"]).json();
    let new: Vec<_> = files(project.0.path()).into_keys().filter(|path| !before.contains_key(path)).collect();
    assert!(
        new.iter()
            .all(|path| path.starts_with(project.at("build")) || path.ends_with(".clipwright.toml.output")),
        "{new:?}"
    );
    let [model, config] = ["model", "config"].map(|key| report["characters"][0][key].as_str().unwrap());
    assert_eq!(glb_json(project.at(model))["animations"][1]["name"], names[0]);
    let (page, module) = (project.text("build/report.html"), project.text(config));
    assert!(
        page.contains("&lt;script&gt;alert(1)") && !page.contains("<script") && !module.contains("<script")
    );

    let script = module
        .replace("import type", "//")
        .replace(" satisfies CharacterConfig", "")
        .replace("export default", "const config =");
    project.write("build/config.mjs", script + "console.log(JSON.stringify(Object.keys(config.actions)))");
    let printed = Command::new("node").arg(project.at("build/config.mjs")).output().unwrap().stdout;
    assert_eq!(serde_json::from_slice::<Value>(&printed).unwrap(), json!(names));
}

#[test]
fn a_map_in_the_recipe_does_what_its_file_does() {
    let map = "character.roles.head = false, sources.'moves.glb'.roles.leftToes = false";
    let recipe = |map: &str| HEAD.replace("'hero.glb'", &format!("{{ file = 'hero.glb', map = {map} }}"));
    let project = Project::bare();
    project.write("map.toml", map.replace(", ", "\n"));
    let [plain, from_file, inline] = [HEAD.to_owned(), recipe("'map.toml'"), recipe(&format!("{{ {map} }}"))]
        .map(|recipe| {
            project.write("clipwright.toml", recipe);
            assert_ne!(project.build(&[]).code, 2);
            fs::read(project.at("build/hero.glb")).unwrap()
        });
    assert!(inline == from_file && inline != plain);
    project.write("clipwright.toml", recipe("{ charactr.up = '+Y' }"));
    project.build(&[]).refuses(&["line 2", "in the map", "charactr"]);
}

#[test]
fn a_failure_comes_first_with_its_picture_and_the_glb_is_written() {
    let project = Project::new(&format!("{HEAD}[criteria.limits]\nslide = 0"));
    project.build(&[]).exits(1);
    let page = project.text("build/report.html");
    let places =
        ["<h2>Failures", "<b>Try:", "The worst frame", "Broken on purpose", "class=\"film\"", "<polyline"]
            .map(|part| page.find(part).expect(part));
    assert!(places.is_sorted() && project.at("build/hero.glb").exists());
}

#[test]
fn grafts_exports_and_the_strides_of_own_clips() {
    let recipe = "[characters.hero]\nfile = 'own.glb'\nheight = 2\nslots.walk = 'run'\nexport = [{ for = 'godot' }]\n\
                  [clips]\ncopy = { from = 'moves.glb::run', graft = true }";
    let project = Project::new(recipe);
    fs::copy(project.at("moves.glb"), project.at("own.glb")).unwrap();
    let clips = project.build(&["--json"]).json()["characters"][0]["clips"].clone();
    assert_eq!([&clips[0]["made"], &clips[3]["made"], &clips[3]["name"]], ["grafted", "own", "run"]);
    let (module, stride) = (project.text("build/hero.config.ts"), &clips[3]["facts"]["stride_m"]);
    assert!(stride.as_f64().unwrap() > 1.0);
    for part in
        ["height: 2,", "\"walk\": \"run\"", &format!("\"run\": {stride},"), "\"footfalls\"", "\"joints\""]
    {
        assert!(module.contains(part), "no {part} in {module}");
    }
    assert_eq!(glb_json(project.at("build/hero.godot.glb"))["animations"][7]["name"], "copy");
}

#[test]
fn a_loop_cut_from_raw_mocap_passes_the_seam_and_slide_checks() {
    let Some(corpus) = corpus() else { return };
    let [hero, walk] = ["swordsman/swordsman.glb", "cmu-bvh/02_01.bvh"].map(|file| json!(corpus.join(file)));
    let required = "[criteria]\nrequired = ['seam-pose', 'seam-velocity', 'slide']";
    let project = Project::new(&format!(
        "[characters]\nhero = {hero}\n[clips]\nwalk = {{ from = {walk}, loop = true }}\n{required}"
    ));
    let report = project.build(&["--json"]).exits(0).json();
    let checks = report["characters"][0]["checks"].as_array().unwrap();
    for id in ["seam-pose", "seam-velocity", "slide"] {
        assert_eq!(checks.iter().find(|check| check["id"] == id).unwrap()["result"], "pass", "{id}");
    }
}
