import Foundation
import MigrationPolicy
import PolicyYAML
import Testing

struct LimitTests {
  @Test func aFileOfOneMegabyteLoadsAndOneByteMoreDoesNot() throws {
    let file = FileManager.default.temporaryDirectory.appending(path: "\(UUID()).yaml")
    defer { try? FileManager.default.removeItem(at: file) }
    let text = Policy.text(table: "fields: [a]")
    let padded = text + String(repeating: "#", count: 1 << 20 - text.utf8.count)
    try Data(padded.utf8).write(to: file)
    #expect(try Policy(contentsOfFile: file.path) == Policy(text: text))
    try Data((padded + "#").utf8).write(to: file)
    #expect(refusal { try Policy(contentsOfFile: file.path) }.contains("larger than 1 MB"))
  }

  @Test func nestingStopsAtSixtyFourLevels() {
    let deepest = String(repeating: "[", count: 64) + String(repeating: "]", count: 64)
    expectRefusal(of: deepest, at: "1:1", saying: "must be a mapping")
    expectRefusal(of: String(repeating: "[", count: 1_000_000), at: "1:65", saying: "more than 64 levels")
  }

  @Test func nestingThroughAliasesCountsToo() {
    let chain = (1...100).map { "a\($0): &a\($0) [*a\($0 - 1)]\n" }
    expectRefusal(of: "a0: &a0 x\n" + chain.joined(), at: "65:12", saying: "more than 64 levels")
  }

  @Test(arguments: ["[%]", "{<<: [%]}"])
  func aliasesThatMultiplyAreRefused(shape: String) {
    let levels = (1...20).map { level in
      let aliases = Array(repeating: "*a\(level - 1)", count: 10).joined(separator: ", ")
      return "a\(level): &a\(level) \(shape.replacing("%", with: aliases))\n"
    }
    #expect(refusal { try Policy(text: "a0: &a0 {x: y}\n" + levels.joined()) }.contains("aliases expand the policy"))
  }

  @Test func aThousandTablesMayShareOneEntry() throws {
    let fields = (1...30).map { "column_\($0)" }.joined(separator: ", ")
    let others = (2...1000).map { "  t\($0): *shared\n" }.joined()
    let policy = try Policy(text: "version: 1\ntables:\n  t1: &shared {fields: [\(fields)]}\n" + others)
    #expect(policy.tables.map(\.fields.count) == Array(repeating: 30, count: 1000))
  }

  @Test func aFileWithOneByteChangedLoadsOrGetsAPlaceAndAHint() throws {
    let original = Array(try Data(contentsOf: repository.appending(path: "policies/vault/migrator.yaml")))
    var refusals = 0
    for index in original.indices {
      for byte in Array(":\t\"[*\0".utf8) + [0xFF] {
        var bytes = original
        bytes[index] = byte
        do {
          _ = try Policy(yaml: bytes, file: "p.yaml")
        } catch {
          refusals += 1
          #expect(error.location != nil && error.hint != nil)
        }
      }
    }
    #expect(refusals > original.count)
  }
}
