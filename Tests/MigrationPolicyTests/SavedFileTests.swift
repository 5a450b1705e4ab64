import Foundation
import MigrationPolicy
import PolicyYAML
import Testing

/// Policies as editors, generators and the clipboard leave them.
struct SavedFileTests {
  static let clean = Policy.text(table: "fields:\n  prénom: {bind: row}\n  b: {bind: row}")

  @Test(arguments: [
    clean.replacing("\n", with: "\r\n"),
    "\u{FEFF}" + clean,
    "# “a comment”\n---\n" + clean.replacing("\n", with: "  # note\n\n") + "...\n",
    clean + "---\n",
    String(clean.dropLast()),
    Policy.text(table: "fields: {prénom: &tied {bind: row}, b: *tied}"),
    Policy.text(table: "fields: {prénom: &tied {bind: row}, b: {<<: *tied}}"),
    #"{"version":1,"tables":{"t":{"fields":{"pr\u00e9nom":{"bind":"row"},"b":{"bind":"row"}}}}}"#,
    "{\n\t\"version\": 1,\n\t\"tables\": {t: {fields: [prénom: {bind: row}, b: {bind: row}]}}\n}",
  ])
  func aVariantReadsLikeTheCleanFile(text: String) throws {
    #expect(try Policy(text: text) == Policy(text: Self.clean))
  }

  @Test(arguments: [String.Encoding.utf16LittleEndian, .utf16BigEndian])
  func utf16ReadsLikeUTF8(encoding: String.Encoding) throws {
    func load(_ text: String) throws -> Policy {
      try Policy(yaml: Array(#require(("\u{FEFF}" + text).data(using: encoding))), file: "p.yaml")
    }
    #expect(try load(Self.clean) == Policy(text: Self.clean))
    #expect(refusal { try load("tables:\r\n\tt:") }.hasPrefix("p.yaml:2:1: this line is indented with a tab"))
  }

  @Test func anotherEncodingIsNamedWhereItShows() throws {
    let latin1 = Array(try #require(Self.clean.data(using: .isoLatin1)))
    let report = refusal { try Policy(yaml: latin1, file: "p.yaml") }
    #expect(report.hasPrefix("p.yaml:5:") && report.contains("not UTF-8"), "\(report)")
  }

  @Test func ownKeysWinOverMergedOnesAndEarlierMergesOverLater() throws {
    let fields = try table(
      """
      fields:
        a: &a {bind: row, lookup: true}
        b: &b {bind: none, foreign: keep}
        c: {lookup: false, <<: [*a, *b]}
      """
    ).fields
    #expect(fields[2].bind == .row && fields[2].foreign == .keep && fields[2].lookup == nil)
  }

  @Test func namesThatLookLikeOtherTypesStayAsWritten() throws {
    let names = ["no", "null", "2024", "1e3", "007", "true", "when", "owner’s note"]
    #expect(try table("fields: [\(names.joined(separator: ", "))]").fields.map(\.name.value) == names)
    #expect(try table("fields:\n  \(names.joined(separator: ":\n  ")):").fields.map(\.name.value) == names)
  }

  @Test func quotesKeepUnusualCharacters() throws {
    let table = try table("fields: [\"a\u{A0}b\"]\nwhen: title = '“a”'")
    #expect(table.fields[0].name.value == "a\u{A0}b" && table.when?.value == "title = '“a”'")
  }

  @Test(arguments: [
    ("version: 1\ntables:\n\tt:\n\t\tfields: [a]", "3:1", "indented with a tab"),
    ("version: 1\n\ttables:", "2:1", "indented with a tab"),
    ("version: 1\ntables:\n\u{A0}\u{A0}t:\n    fields: [a]", "3:1", "no-break space"),
    ("version:\u{A0}1\ntables:\n  t:", "1:9", "no-break space"),
    ("version: 1\u{A0}\ntables:", "1:11", "no-break space"),
    ("version: 1\n\u{A0}\ntables:", "2:1", "no-break space"),
    (Policy.text(table: "fields:\u{A0}[a]"), "4:12", "no-break space"),
    (Policy.text(table: "fields: [a\u{200B}]"), "4:15", "invisible space"),
    (Policy.text(table: "fields: [“a”]"), "4:14", "smart (curly) quote"),
    (Policy.text(table: "fields: [a]\nwhen: kind = ‘x’"), "5:11", "smart (curly) quote"),
    (Policy.text(table: "fields: [a]\nwhen: “kind = 'x'”"), "5:11", "smart (curly) quote"),
    (Policy.text(table: "fields: [a]\nwhen: \"kind = 'x'”\nkey: id\nguard: no"), "5:22", "smart (curly) quote"),
    ("{“version”: 1}", "1:2", "smart (curly) quote"),
    ("version:1\ntables:\n  t:", "1:8", "no space after this colon"),
    (Policy.text(table: "fields: [a, b"), "5:1", "starts on line 4"),
    (#"database: "C:\data\app.db""#, "1:14", "use single quotes"),
    (clean + "---\n" + clean, "7:1", "second YAML document"),
    (Policy.text(table: "fields: {a: &tied {}, b: *teid}"), "4:30", "did you mean `tied`?"),
    ("a: &a [*a]", "1:8", "no anchor named `a`"),
    ("<<: [a]", "1:6", "merges mappings"),
    ("[a]: b", "1:1", "a key must be a name"),
  ])
  func aTypingAccidentIsNamed(text: String, place: String, words: String) {
    expectRefusal(of: text, at: place, saying: words)
  }

  @Test func aFileThatCannotBeReadIsNamedWithTheCause() {
    let missing = repository.path + "/missing.yaml"
    #expect(refusal { try Policy(contentsOfFile: missing) }.contains("\(missing): No such file"))
    #expect(refusal { try Policy(contentsOfFile: repository.path) }.contains("Is a directory"))
  }
}
