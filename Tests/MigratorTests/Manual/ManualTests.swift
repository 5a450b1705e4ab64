import Foundation
import Testing

struct ManualTests {
  private let folder: Folder

  init() throws {
    folder = try Folder()
    try folder.write(CommandTable.output(of: ["manual"]), to: "migrator.1")
  }

  private func render(with command: [String]) throws -> Output {
    try Subprocess(command + [folder["migrator.1"]], environment: ["LC_ALL": "C.UTF-8", "MANWIDTH": "80"]).wait()
  }

  private func docs() throws -> String {
    let docs = URL(filePath: #filePath).appending(path: "../../../../docs").standardized
    return try FileManager.default.contentsOfDirectory(at: docs, includingPropertiesForKeys: nil)
      .filter { $0.pathExtension == "md" }.map { try String(contentsOf: $0, encoding: .utf8) }.joined()
  }

  private func flags(in text: String) -> Set<String> { Set(text.matches(of: /--[a-z-]+/).map { String($0.0) }) }

  @Test func groffAndMandocHaveNoWarning() throws {
    let (groff, mandoc) = (
      try render(with: ["man", "--warnings=w", "-l"]), try render(with: ["mandoc", "-Tlint", "-Wwarning"])
    )
    #expect(groff.status == 0 && groff.standardError.isEmpty, "\(groff)")
    #expect(mandoc.status == 0, "\(mandoc)")
  }

  @Test func eachCommandHasASectionThatLeadsToItsFlags() throws {
    let page = try render(with: ["man", "-l"]).standardOutput
    let sections = page.split(separator: /\n(?:   )?(?=\S)/).map(String.init)
    let table = try CommandTable.read()
    #expect(table.contains { $0.name == "keys add" && $0.flags.contains("--kdf") })
    for command in table {
      let heading = try Regex("migrator \(command.name)\\s")
      let section = try #require(sections.first { $0.starts(with: heading) })
      let groups = ["common", "pacing"].filter(section.contains)
      let shared = sections.filter { section in groups.contains { section.hasPrefix("The \($0) flags") } }
      #expect(Set(command.flags).subtracting(flags(in: section + shared.joined())) == [], "\(command.name)")
    }
  }

  @Test func thePageHasTheExitStatusesAndEveryVariableOfTheDocs() throws {
    let page = try render(with: ["man", "-l"]).standardOutput
    #expect(page.contains(/EXIT STATUS\s+0 +done\s+1 .*\s+2 .*\s+3 .*\s+4 +stopped/))
    let environment = try #require(page.firstMatch(of: /(?s)\nENVIRONMENT\n.*\nFILES/)).0
    let variables = try docs().matches(
      of: /(?:MIGRATOR|LOCKBOX|PRISMA|ACTIVE_RECORD)_[A-Z_]*(?:KEY|DATABASE|COMMAND|PHRASE|CODE|SALT)\b/)
    // Only the Python package reads this one.
    let named = Set(variables.map { String($0.0) }).subtracting(["MIGRATOR_LOOKUP_KEY"])
    #expect(named.filter { !environment.contains($0) } == [])
  }

  @Test func theReferenceIsCurrent() throws {
    let python = try testSetting("MIGRATOR_TEST_PYTHON")
    let generated = try Subprocess.check([python, Repository.path("scripts/reference.py"), Invocation.binary])
    // Compared outside the macro, which would print both pages.
    let isCurrent = try Repository.text("docs/reference.md") == generated
    #expect(isCurrent, "docs/reference.md is out of date: run `make reference`")
  }

  @Test func theHandWrittenPagesStayWithinTheirBudget() throws {
    let names = try FileManager.default.contentsOfDirectory(atPath: Repository.path("docs"))
    let pages: [String] = names.filter { $0 != "formats.md" && $0 != "reference.md" }.map { "docs/\($0)" }
    var words = 0
    for page in pages + ["README.md", "CONTRIBUTING.md"] {
      words += try Repository.text(page).split(whereSeparator: \.isWhitespace).count
    }
    #expect(words <= 11_000)
  }

  @Test func theDocsNameEveryCommandAndFlag() throws {
    let (docs, table) = (try docs(), try CommandTable.read())
    #expect(table.map(\.name).filter { !docs.contains("`\($0)") && !docs.contains("migrator \($0)") } == [])
    #expect(Set(table.flatMap(\.flags)).subtracting(flags(in: docs)) == [])
  }
}
