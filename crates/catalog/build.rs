fn main() {
    // `include_dir!` notices changed files, but not new ones.
    println!("cargo::rerun-if-changed=data");
}
