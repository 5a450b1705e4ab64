import Foundation
import Primitives
import Testing

@testable import FieldCrypto

struct DocumentFormatTests {
  private let row = RowContext(key: Array("7".utf8))

  @Test(arguments: [
    (#""p\u00e9\n""#, "pé\n", "text"), (#""\ud83d\ude00\ud800""#, "😀\u{FFFD}", "text"), (#""""#, "", "text"),
    ("1.50", "1.50", "json"), ("false", "false", "json"), (#"[ {"b":"\/"} ]"#, #"[ {"b":"\/"} ]"#, "json"),
  ])
  func anyReaderOpensAValue(value: String, plaintext: String, type: String) throws {
    let members = try members(ofEnvelope: DocumentFormat("$.a", bindsRow: true).envelope(for: value, in: row))
    func bytes(_ name: String) throws -> [UInt8] {
      try #require((members[name] as? String).flatMap { Base64URL.decode(Array($0.utf8)) })
    }
    let aad = Array("settings.vault\0\(type)\0$.a\07".utf8)
    #expect(try bytes("aad") == aad)
    let sealed = try bytes("ct") + bytes("tag")
    #expect(try AESGCM(key: vectorKey()).open(sealed[...], nonce: bytes("iv"), aad: aad) == Array(plaintext.utf8))
  }

  @Test func sealsOnlyWhatIsStillPlaintext() throws {
    let format = try DocumentFormat("$.*")
    let start = #"{"a":\#(try format.envelope(for: "1")), "n":null, "b":"#
    let original = #"{"a":1, "n":null, "b":2}"#
    #expect(try format.opened(original) == Opened(.plaintext))
    #expect(try format.opened(#"{"n":null}"#) == Opened(.nothingToSeal))
    #expect(try format.opened(start + "2}") == Opened(.partlySealed(.text), original.utf8))
    let stored = try format.sealed(start + "2}")
    #expect(stored.hasPrefix(start))
    #expect(try format.opened(stored) == Opened(.sealed(.text), original.utf8))
  }

  @Test(arguments: [
    "", " ", "{", "[1,]", "[,1]", "[1 2]", "[1}", #"{"a"}"#, #"{"a":1,}"#, "{a:1}", "01", "1.", "-", "1e", "NaN", "tru",
    "1 1", #""\x""#, #""\u12""#, "\"\n\"", "\"a", "\u{C}1", "[[]1]",
  ])
  func refusesWhatIsNotJSON(text: String) throws {
    let format = try DocumentFormat("$.a")
    #expect(try format.opened(text) == Opened(.malformed))
    #expect(throws: DocumentFormat.MalformedError.self) { try format.sealed(text) }
  }

  @Test func refusesInvalidUTF8AndDeepNesting() throws {
    let format = try DocumentFormat("$.a")
    var plaintext: [UInt8] = []
    #expect(try format.open(Value(.blob, [0x22, 0xFF, 0x22]), in: row, into: &plaintext) == .malformed)
    for (depth, found) in [(1000, ValueClass.nothingToSeal), (1001, .malformed), (200_000, .malformed)] {
      let nested = String(repeating: "[", count: depth) + String(repeating: "]", count: depth)
      #expect(try format.opened(nested) == Opened(found))
    }
  }

  @Test func takesTheClassOfItsWorstValue() throws {
    let format = try DocumentFormat("$.*")
    let good = try format.envelope(for: "1")
    let moved = try DocumentFormat("$.*", context: "other.column").envelope(for: "2")
    let stranger = try EncryptionKey(parsing: String(repeating: "5a", count: 32).utf8)
    let foreign = try DocumentFormat("$.*", key: stranger).envelope(for: "3")
    let altered = try envelope(withMembers: members(ofEnvelope: good).merging(["ct": "AAAA"]) { $1 })
    #expect(try format.opened("[\(good),\(moved),4]") == Opened(.misplaced(.text), "[1,2,4]".utf8))
    #expect(try format.opened("[\(foreign)]") == Opened(.foreign))
    #expect(try format.opened("[\(altered),\(foreign)]") == Opened(.damaged))
    #expect(try format.opened(#"["{\"v\":1,\"alg\":\"AES-GCM-256\",\"ki"]"#) == Opened(.damaged))
  }

  @Test func reportsAValueFromAnotherPathOrRow() throws {
    let format = try DocumentFormat("$.a", "$.b", bindsRow: true)
    let value = try format.envelope(for: "1", in: row)
    #expect(try format.opened(#"{"b":\#(value)}"#, in: row) == Opened(.misplaced(.text), #"{"b":1}"#.utf8))
    #expect(try format.opened(#"{"a":\#(value)}"#) == Opened(.misplaced(.text), #"{"a":1}"#.utf8))
    #expect(try format.opened("[\(value)]") == Opened(.misplaced(.text), "[1]".utf8))
  }

  @Test(arguments: ["settings.vault", nil], ["unlisted", "card"])
  func opensAValueAfterItsFilterStopsMatching(context: String?, kind: String) throws {
    let format = try DocumentFormat("$[?@.k=='secure note'].v", "$[?@.k=='card'].v", context: context)
    let stored = try format.sealed(#"[{"k":"secure note","v":"\u00e9"}]"#).replacing("secure note", with: kind)
    #expect(try format.opened(stored) == Opened(.sealed(.text), #"[{"k":"\#(kind)","v":"\u00e9"}]"#.utf8))
  }

  @Test func leavesAnotherFieldsEnvelopeOutsideItsPaths() throws {
    let other = try DocumentFormat("$.a", context: "other.column").envelope(for: "1")
    #expect(try DocumentFormat("$.a").opened(#"{"b":\#(other)}"#) == Opened(.nothingToSeal))
  }

  @Test func neverBuriesAnEnvelopeUnderAnother() throws {
    let format = try DocumentFormat("$.a")
    let stored = try format.sealed(#"{"a":{"old":\#(try format.envelope(for: "1"))}}"#)
    #expect(try format.opened(stored) == Opened(.sealed(.text), #"{"a":{"old":1}}"#.utf8))
  }

  @Test func bindsAValueToTheFirstPathThatSelectsIt() throws {
    let stored = try DocumentFormat("$.*", "$.a").sealed(#"{"a":1}"#)
    #expect(try DocumentFormat("$.*").opened(stored).found == .sealed(.text))
    #expect(try DocumentFormat("$.a").opened(stored).found == .misplaced(.text))
  }

  @Test func usesASpellingOnlyInItsOwnEnvelope() throws {
    let format = try DocumentFormat("$.a")
    let escaped = try members(ofEnvelope: format.envelope(for: #""\u00e9""#))
    var plain = try members(ofEnvelope: format.envelope(for: #""é""#))
    #expect(plain["sp"] == nil)
    plain["sp"] = try #require(escaped["sp"] as? String)
    #expect(try format.opened("[\(envelope(withMembers: escaped))]") == Opened(.sealed(.text), #"["\u00e9"]"#.utf8))
    #expect(try format.opened("[\(envelope(withMembers: plain))]") == Opened(.sealed(.text), #"["é"]"#.utf8))
  }

  @Test(arguments: [Value(.json, ArraySlice(#"1,"admin":true"#.utf8)), Value(.blob, [1]), Value(.text, [0xFF])])
  func neverPutsBackWhatJSONCannotHold(value: Value) throws {
    let format = try EnvelopeFormat(
      context: "settings.vault", path: "$.a", bindsRow: false, keyring: KeySet(current: vectorKey()))
    let string = String(decoding: try JSONEncoder().encode(format.sealed(value)), as: UTF8.self)
    #expect(try DocumentFormat("$.a").opened(#"{"a":\#(string)}"#) == Opened(.damaged))
  }

  @Test func opensAfterReorderingAndRespacing() throws {
    let format = try DocumentFormat("$[?@.kind==1e2].a")
    let stored = try format.sealed(#"[{"kind":1e2,"a":"x\/y"}]"#)
    let value = try #require(stored.split(separator: #""a":"#).last).dropLast(2)
    let respaced = #"[{"a": \#(value), "kind": 100}, {"a": 2, "kind": 100}]"#
    let expected = #"[{"a": "x\/y", "kind": 100}, {"a": 2, "kind": 100}]"#
    #expect(try format.opened(respaced) == Opened(.partlySealed(.text), expected.utf8))
  }
}
