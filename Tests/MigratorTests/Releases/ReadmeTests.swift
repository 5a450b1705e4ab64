import Foundation
import Testing

struct ReadmeTests {
  /// Key ids, nonces and what they seal differ from run to run.
  private func steadied(_ line: some StringProtocol) -> String {
    String(line).replacing(/\b[0-9a-f]{16}\b/, with: "ID").replacing(/"(iv|ct|tag)":"[^"]*"/) { "\($0.1)" }
  }

  @Test func itsCommandsPrintWhatItShows() throws {
    let session = try #require(Repository.text("README.md").firstMatch(of: /(?s)```console\n\$ (.*?)\n```/)).1
    let folder = try Folder()
    try Subprocess.check(["cp", Repository.path("policies/finance/fixture.sql"), folder.path])
    let binaries = URL(filePath: Invocation.binary).deletingLastPathComponent().path
    let steps = session.components(separatedBy: "\n$ ").map { $0.split(separator: "\n") }
    #expect(steps.count > 5)
    for step in steps {
      let script = "PATH=\"$0:$PATH\"; exec 2>&1; \(step[0])"
      let output = try Subprocess(["sh", "-c", script, binaries], in: folder.path, environment: ["HOME": folder.path])
        .wait()
      try #require(output.status == 0, "\(step[0]): \(output)")
      let shown = step.dropFirst().map {
        $0 == "…" ? "(?:.*\n)*" : NSRegularExpression.escapedPattern(for: steadied($0)) + "\n"
      }
      let printed = output.standardOutput.split(separator: "\n").map { steadied($0) + "\n" }.joined()
      #expect(try Regex(shown.joined()).wholeMatch(in: printed) != nil, "\(step[0]) printed:\n\(printed)")
    }
  }

  @Test func everyLinkBetweenPagesLeadsSomewhere() throws {
    let pages = try FileManager.default.contentsOfDirectory(atPath: Repository.path("docs")).map { "docs/\($0)" }
    let readme = try Repository.text("README.md")
    #expect(pages.filter { !readme.contains("(\($0)") } == [])
    for page in pages + ["README.md", "CHANGELOG.md", "CONTRIBUTING.md"] {
      let prose = try Repository.text(page).replacing(/(?s)```.*?```/, with: "")
      for link in prose.matches(of: /\]\(([^):#]*)(?:#([^)]+))?\)/) {
        let target = link.1.isEmpty ? page : page.hasPrefix("docs/") ? "docs/\(link.1)" : String(link.1)
        try #require(FileManager.default.fileExists(atPath: Repository.path(target)), "\(page) links to \(link.0)")
        guard let anchor = link.2 else { continue }
        // A comment in a block of code is no heading.
        let linked = try Repository.text(target).replacing(/(?s)```.*?```/, with: "")
        let headings = linked.matches(of: /(?m)^#+ (.*)$/).map {
          $0.1.lowercased().replacing(/[^\w -]/, with: "").replacing(" ", with: "-")
        }
        #expect(headings.contains(String(anchor)), "\(page) links to \(link.0)")
      }
    }
  }
}
