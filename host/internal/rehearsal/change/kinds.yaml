# What a path is, and which checks it selects. The manifest says which paths are of the kinds
# that have no names. For the rest, the first row that has a fitting name applies.
#
# A name is a pattern for the file's, in any letter case. With `folder/` before it, the file
# must lie somewhere below such a folder. `unchecked` says what no check looks at; with
# `runs_sealed`, only in a project that has no services.

- {kind: manifest, selects: [policy]}
- {kind: plugin_lock, selects: [policy, spec_changes]}
- {kind: secret_command, selects: [policy]}
- {kind: migration, selects: [migrations, invariants, environment]}
- {kind: migrating_code, selects: [migrations, invariants, environment]}
- {kind: spec, selects: [spec_changes, environment]}
- {kind: mock, selects: [environment]}
- {kind: upload, selects: [environment]}
- {kind: traffic, selects: [policy, environment]}
- kind: seed
  selects: [invariants]
  unchecked: the seed is loaded as the base has it; `greenroom golden refresh` loads this one
- kind: saved_request
  selects: [environment]
  runs_sealed: true
  unchecked: with no services, no check sends chains; `greenroom test` does
- kind: outside
  unchecked: it is outside the project's folder, and the manifest does not name it

- kind: stray_migration
  names: [migrations/*.sql, migration/*.sql, migrate/*.sql]
  selects: [migrations]
  unchecked: it looks like a migration, and is not in database.migrations.dir

- kind: dependencies
  names: [go.mod, go.sum, go.work, go.work.sum, package.json, "*.lock", "*.lockb", "*-lock.json", "*-lock.yaml", "*.lockfile",
    npm-shrinkwrap.json, "requirements*.txt", pyproject.toml, pipfile, gemfile, cargo.toml, composer.json, pom.xml, "*.gradle", "*.csproj"]
  selects: [environment]
  runs_sealed: true
  unchecked: with no services, no check builds or runs the application

- kind: source
  names: ["*.go", "*.js", "*.mjs", "*.cjs", "*.jsx", "*.ts", "*.mts", "*.cts", "*.tsx", "*.vue", "*.svelte", "*.py", "*.rb", "*.erb",
    "*.php", "*.java", "*.kt", "*.kts", "*.scala", "*.clj", "*.cs", "*.fs", "*.rs", "*.c", "*.h", "*.cc", "*.cpp", "*.hpp", "*.swift",
    "*.dart", "*.ex", "*.exs", "*.erl", "*.hs", "*.lua", "*.sh", "*.prisma", "*.html", "*.htm", "*.css", "*.scss", "*.sass", "*.less", "*.astro",
    "*.tmpl", "*.tpl", "*.gohtml", "*.templ", "*.hbs", "*.mustache", "*.ejs", "*.pug", "*.njk", "*.jinja", "*.j2", "*.twig", "*.liquid",
    "*.haml", "*.slim", "*.heex", "*.eex", "*.cshtml", "*.razor", "*.jsp"]
  selects: [environment]
  runs_sealed: true
  unchecked: with no services, no check builds or runs the application

- kind: build
  names: [dockerfile, "dockerfile.*", "*.dockerfile", .dockerignore, "docker-compose*.y*ml", "compose.y*ml", makefile, procfile, "tsconfig*.json"]
  selects: [environment]
  runs_sealed: true
  unchecked: with no services, no check builds or runs the application

- kind: docs
  names: ["*.md", "*.mdx", "*.rst", "*.adoc", readme, readme.txt, license, license.txt, licence, notice, changelog, authors, docs/*.txt]
  unchecked: it is documentation

- kind: image
  names: ["*.png", "*.jpg", "*.jpeg", "*.gif", "*.svg", "*.webp", "*.ico"]
  unchecked: no check looks at pictures

- kind: repository
  names: [.github/*, .circleci/*, .vscode/*, .idea/*, .gitlab-ci.yml, .gitignore, .editorconfig, codeowners]
  unchecked: it sets up the repository, its CI or an editor

- kind: unrecognised
  names: ["*"]
  unchecked: no rule knows it, so it selects every check, and none is known to read it
