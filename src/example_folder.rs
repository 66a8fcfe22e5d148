// The hidden first line of a documentation example includes this expression. It makes a copy of the demo's
// folder the working folder. Each example is a process of its own, and the first one runs the demo for all.
{
    fn copy(from: &std::path::Path, to: &std::path::Path) -> std::io::Result<()> {
        std::fs::create_dir_all(to)?;
        std::fs::read_dir(from)?.try_for_each(|entry| {
            let entry = entry?;
            let (from, to) = (entry.path(), to.join(entry.file_name()));
            if from.is_dir() { copy(&from, &to) } else { std::fs::copy(from, to).map(drop) }
        })
    }
    // Beside the examples' program, in a folder that rustdoc removes.
    let demo = std::env::current_exe().unwrap().with_file_name("demo");
    let lock = std::fs::File::create(demo.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    if !demo.exists() {
        clipwright::demo(&demo, &Default::default()).unwrap();
    }
    let folder = tempfile::tempdir_in(demo.parent().unwrap()).unwrap();
    copy(&demo, folder.path()).unwrap();
    std::env::set_current_dir(&folder).unwrap();
    folder
}
