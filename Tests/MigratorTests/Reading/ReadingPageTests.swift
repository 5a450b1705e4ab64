import Foundation
import Testing

/// Runs the Swift code of docs/application.md, and the readers that it links. Each program opens the lines of its
/// input, and prints and seals each again.
struct ReadingPageTests {
  enum Language: String, CaseIterable {
    case swift, python, js
  }

  @Test(arguments: Language.allCases)
  func thePagesCodeReadsAHalfMigratedTableAndWritesWhatVerifyAccepts(_ language: Language) throws {
    let folder = try Folder()
    defer { withExtendedLifetime(folder) {} }
    let command = try program(in: language, folder: folder)
    func run(_ stored: [String]) throws -> Output {
      try Subprocess(command, environment: ["MIGRATOR_KEY": Fixture.key], input: stored.map { $0 + "\n" }.joined())
        .wait()
    }

    for engine in Engine.allCases {
      let edits = "UPDATE customers SET email = '' WHERE id = 1; UPDATE customers SET email = 'é ☃' WHERE id = 2"
      let app = try Workspace(engine, Fixture.customers(6) + edits)
      let (before, emails) = (try app.dump(), try app.lines("SELECT email FROM customers ORDER BY id"))
      try app.migrator("run --batch-size 3 --max-batches 1", exits: 4, saying: "--max-batches was reached")
      let stored = try app.lines("SELECT email FROM customers ORDER BY id")
      #expect(zip(stored, emails).map(==) == [false, false, false, true, true, true])

      let output = try run(stored)
      try #require(output.status == 0, "\(output)")
      let lines = output.standardOutput.split(separator: "\n").map { $0.components(separatedBy: "\t") }
      #expect(lines.map(\.first) == emails)
      try app.migrator("run")
      for (id, line) in zip(1..., lines) {
        try app.execute("UPDATE customers SET email = '\(line.last ?? "")' WHERE id = \(id)")
      }
      #expect(try app.migrator("verify").json["counts"]["sealed"].int == 12)

      let misplaced = try app.text("SELECT name FROM customers WHERE id = 1")
      let foreign = try Fixture.sealed("a", for: "customers.email", key: Fixture.otherKey)
      for bad in [misplaced, foreign, String(stored[2].dropLast(60))] {
        let refused = try run([bad])
        #expect(refused.status != 0 && refused.standardOutput.isEmpty)
      }
      try app.migrator("rollback")
      try app.expectDump(before)
    }
  }

  /// Each line of the readers' input is the arguments of `unseal`, and each line of their output its result.
  @Test(arguments: [Language.python, .js], EnvelopeSamples.keySpellings)
  func everyEnvelopeOpensAndNothingDamagedPassesForPlaintext(_ language: Language, key: String) throws {
    let folder = try Folder()
    defer { withExtendedLifetime(folder) {} }
    let python = """
      import sys
      for line in sys.stdin:
          try:
              value = unseal(*json.loads(line))
              print(json.dumps(list(value) if isinstance(value, bytes) else value, separators=(",", ":")))
          except Exception:
              print("raised")
      """
    let node = """
      import { readFileSync } from "node:fs";
      for (const line of readFileSync(0, "utf8").trim().split("\\n")) {
        try {
          const value = unseal(...JSON.parse(line));
          console.log(typeof value === "bigint" ? `${value}` : JSON.stringify(Buffer.isBuffer(value) ? [...value] : value));
        } catch { console.log("raised"); }
      }
      """
    let command = try program(in: language, folder: folder, main: language == .python ? python : node)
    let samples = try EnvelopeSamples.make()
    let input = samples.map { $0.arguments + "\n" }.joined()
    let output = try Subprocess(command, environment: ["MIGRATOR_KEY": key], input: input).wait()
    let results = output.standardOutput.split(separator: "\n").map(String.init)
    try #require(results.count == samples.count && samples.count > 100, "\(output)")
    for (sample, result) in zip(samples, results) { #expect(result == sample.result, "\(sample.arguments)") }
  }

  @Test(arguments: [Language.python, .js])
  func paddedTextIsWrittenInWholeBlocksAndReadsBack(_ language: Language) throws {
    let folder = try Folder()
    defer { withExtendedLifetime(folder) {} }
    let python = """
      for text in ("", "x" * 31, "x" * 32):
          stored = seal(text, "t.c", [7], 32)
          print(len(json.loads(stored)["ct"]), int(unseal(stored, "t.c", [7]) == text))
      """
    let node = """
      for (const text of ["", "x".repeat(31), "x".repeat(32)]) {
        const stored = seal(text, "t.c", [7], 32);
        console.log(`${JSON.parse(stored).ct.length} ${+(unseal(stored, "t.c", [7]) === text)}`);
      }
      """
    let command = try program(in: language, folder: folder, main: language == .python ? python : node)
    #expect(try Subprocess.check(command, environment: ["MIGRATOR_KEY": Fixture.key]) == "43 1\n43 1\n86 1\n")
  }

  private func source(in language: Language) throws -> String {
    switch language {
    case .python: return try Repository.text("examples/envelope.py")
    case .js: return try Repository.text("examples/envelope.mjs")
    case .swift:
      let page = try Repository.text("docs/application.md")
      let block = try #require(page.components(separatedBy: "```swift\n").dropFirst().first)
      return block.components(separatedBy: "```")[0]
    }
  }

  private func program(in language: Language, folder: Folder, main given: String? = nil) throws -> [String] {
    let code = try source(in: language)
    switch language {
    case .python:
      let main = """
        import sys
        for line in sys.stdin:
            text = unseal(line.rstrip("\\n"), "customers.email")
            print(text, seal(text, "customers.email"), sep="\\t")
        """
      return [try testSetting("MIGRATOR_TEST_PYTHON"), "-X", "utf8", "-c", code + (given ?? main)]
    case .js:
      let main = """
        import { readFileSync } from "node:fs";
        for (const line of readFileSync(0, "utf8").split("\\n").slice(0, -1)) {
          const text = unseal(line, "customers.email");
          console.log(`${text}\\t${seal(text, "customers.email")}`);
        }
        """
      try folder.write(code + (given ?? main), to: "main.mjs")
      return ["node", folder["main.mjs"]]
    case .swift:
      let main = """
        import Foundation
        do {
          let column = try EmailColumn(key: ProcessInfo.processInfo.environment["MIGRATOR_KEY"] ?? "", dialect: .sqlite)
          while let line = readLine() {
            let text = try column.read(line)
            print(text ?? "NULL", try column.write(text) ?? "NULL", separator: "\\t")
          }
        } catch { exit(1) }
        """
      try folder.write(code + main, to: "main.swift")
      try compile(folder["main.swift"], to: folder["main"])
      return [folder["main"]]
    }
  }

  /// Links the library as it was built for these tests. From outside the package, only its public names are seen.
  private func compile(_ source: String, to program: String) throws {
    let build = Bundle.main.bundleURL.path
    let objects = try ["FieldCrypto", "Primitives"].flatMap { target in
      let map = try Data(contentsOf: URL(filePath: "\(build)/\(target).build/output-file-map.json"))
      return try JSONDecoder().decode([String: [String: String]].self, from: map).compactMap {
        $0.key.isEmpty ? nil : $0.value["object"]
      }
    }
    try Subprocess.check(
      ["swiftc", "-swift-version", "6", "-module-cache-path", "\(build)/ModuleCache", source, "-o", program]
        + ["-I", "\(build)/Modules", "-I", "\(Repository.root)/Sources", "-profile-generate"] + objects)
  }
}
