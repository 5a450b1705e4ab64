import Foundation
import Testing

@testable import FieldCrypto

/// Starts from envelopes that Python's `cryptography` sealed.
@Suite struct EnvelopeClassTests {
  private static let kid = "adc96becf40c1fd1"
  private static let email = """
    {"v":1,"alg":"AES-GCM-256","kid":"adc96becf40c1fd1","iv":"oKGio6Slpqeoqaqr","ct":"h3wdbSCzY9ISCeL9ZBWt",\
    "tag":"XaMEUJZAK2gABC0ieGtrpw","aad":"Y3VzdG9tZXJzLmVtYWlsAHRleHQ"}
    """
  private static let balance = """
    {"v":1,"alg":"AES-GCM-256","kid":"adc96becf40c1fd1","iv":"oKGio6Slpqeoqaqr","ct":"yyxO",\
    "tag":"4micsd10XiqTCEYpqkkQGg","aad":"YWNjb3VudHMuYmFsYW5jZQBpbnQANwBldQ","t":"int"}
    """
  private static let unbound = """
    {"v":1,"alg":"AES-GCM-256","kid":"adc96becf40c1fd1","iv":"oKGio6Slpqeoqaqr","ct":"","tag":"XGmWJa9Lk6D4IgoqYRnF0A"}
    """
  private static let unlabelled = email.replacing(#""kid":"\#(kid)","#, with: "")
  private static let relabelled = email.replacing(kid, with: "0123456789abcdef")
  /// As jsonb prints it.
  private static let reordered = """
    {"v": 1, "ct": "h3wdbSCzY9ISCeL9ZBWt", "iv": "oKGio6Slpqeoqaqr", "aad": "Y3VzdG9tZXJzLmVtYWlsAHRleHQ", \
    "alg": "AES-GCM-256", "kid": "adc96becf40c1fd1", "tag": "XaMEUJZAK2gABC0ieGtrpw"}
    """
  private let ada = "ada@example.com".utf8
  private let row = RowContext(key: Array("7\0eu".utf8))

  @Test(arguments: [
    email, unlabelled, reordered, "\r\n \(email)\n",
    email.replacing("rpw", with: "rpw==").replacing("eHQ", with: "eHQ="),
    email.replacing("}", with: #","note":{"v":[2]},"t":"text"}"#),
    email.replacing("alg", with: #"\u0061lg"#).replacing("kid", with: #"\u006bid"#),
  ])
  func anySpellingOfAnAuthenticEnvelopeIsSealed(stored: String) throws {
    #expect(try EnvelopeFormat().opened(stored.utf8) == Opened(.sealed(.text), ada))
  }

  @Test func rowBoundAndUnboundVectorsAreSealed() throws {
    let format = try EnvelopeFormat("accounts.balance", bindsRow: true)
    #expect(try format.opened(Self.balance.utf8, in: row) == Opened(.sealed(.int), "-42".utf8))
    #expect(try EnvelopeFormat(nil).opened(Self.unbound.utf8) == Opened(.sealed(.text)))
  }

  @Test func envelopesAreWrittenAsTheVectorsAre() throws {
    func fixedPart(_ envelope: String) -> String {
      envelope.replacing(/"(iv|ct|tag)":"([^"]*)"/) { "\($0.1):\($0.2.count)" }
    }
    let balance = try EnvelopeFormat("accounts.balance", bindsRow: true).sealed(
      Value(.int, ArraySlice("-42".utf8)), in: row)
    #expect(fixedPart(balance) == fixedPart(Self.balance))
    #expect(try fixedPart(EnvelopeFormat().sealed(Value(text: "ada@example.com"))) == fixedPart(Self.email))
    #expect(try fixedPart(EnvelopeFormat(nil).sealed(Value(text: ""))) == fixedPart(Self.unbound))
  }

  @Test func aMovedValueIsMisplacedAndRecoverable() throws {
    let otherRow = try EnvelopeFormat("accounts.balance", bindsRow: true).opened(
      Self.balance.utf8, in: RowContext(key: [0x38]))
    #expect(otherRow == Opened(.misplaced(.int), "-42".utf8))
    #expect(try EnvelopeFormat("staff.email").opened(Self.email.utf8) == Opened(.misplaced(.text), ada))
    #expect(try EnvelopeFormat(nil).opened(Self.email.utf8) == Opened(.misplaced(.text), ada))
    #expect(try EnvelopeFormat().opened(Self.unbound.utf8) == Opened(.misplaced(.text)))
  }

  @Test(arguments: [
    relabelled, email.replacing(kid, with: "?"), email.replacing("}", with: #","t":"int"}"#),
    email.replacing("}", with: #","t":"date"}"#),
  ])
  func anAlteredLabelOrTypeIsMisplacedAndKeepsItsTrueType(stored: String) throws {
    #expect(try EnvelopeFormat().opened(stored.utf8) == Opened(.misplaced(.text), ada))
  }

  @Test(arguments: [
    email.replacing("h3wd", with: "h3we"), email.replacing("h3wd", with: "h3w*"), email.replacing("rpw", with: "rpx"),
    email.replacing("XaME", with: ""), email.replacing("oKGi", with: ""), email.replacing("Y3Vz", with: "Y3Va"),
    email.replacing(#""tag""#, with: #""tab""#), email.replacing(":1,", with: ":2,"),
    email.replacing("256", with: "128"),
    String(email.prefix(15)), String(relabelled.dropLast()), email + "x", "x" + email.dropFirst(),
    String(reordered.dropLast(9)), #"{"kid":"\#(kid)"}"#,
  ])
  func ourEnvelopeThatFailsIsDamaged(stored: String) throws {
    #expect(try EnvelopeFormat().opened(stored.utf8) == Opened(.damaged))
  }

  @Test(arguments: [
    email, reordered, unlabelled, email.replacing(":1,", with: ":2,"), unlabelled.replacing("256", with: "128"),
    email.replacing("h3wd", with: "h3w*"),
  ])
  func anEnvelopeUnderAnotherKeyIsForeign(stored: String) throws {
    #expect(try EnvelopeFormat(key: .generate()).opened(stored.utf8) == Opened(.foreign))
  }

  @Test(arguments: [
    "", "{", "{}", "AES-GCM-256", String(email.prefix(14)),
    #"{"v":1,"alg":"AES-GCM-256"}"#, #"{"alg":"HS256","kid":"0123456789abcdef"}"#, #"{"alg": not JSON"#,
    String(repeating: "0f", count: 32), #"{"alg":"# + String(repeating: "[", count: 100_000),
  ])
  func everythingElseIsPlaintext(stored: String) throws {
    #expect(try EnvelopeFormat().opened(stored.utf8) == Opened(.plaintext))
  }

  @Test(arguments: [#"{"old":\#(email)}"#, "[\(email)]", "see \(email)"])
  func theFieldsOwnEnvelopeAmongOtherTextIsNeverPlaintext(stored: String) throws {
    #expect(try EnvelopeFormat().opened(stored.utf8) == Opened(.damaged))
  }

  @Test(arguments: ValueType.allCases)
  func onlyTextJSONAndBlobsCanBeEnvelopes(type: ValueType) throws {
    var plaintext: [UInt8] = []
    let found = try EnvelopeFormat().open(Value(type, ArraySlice(Self.email.utf8)), in: row, into: &plaintext)
    #expect(found == ([.int, .real].contains(type) ? .plaintext : .sealed(.text)))
  }
}
