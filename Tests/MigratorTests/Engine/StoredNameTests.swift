import Foundation
import StoreAPI
import Testing

@testable import MigrationEngine

/// A rename in the code must not change what is stored.
struct StoredNameTests {
  @Test func outcomesKeepTheirNamesAndOrder() {
    let names = """
      null sealed plaintext misplaced damaged foreign excluded kept unconverted \
      malformed inexact stale_key retired_key skipped locked \
      forgotten ownerless already_encrypted twin_differs unpadded outdated nested_ciphertext twin_refilled stale_index unmarked \
      differs_from_snapshot encrypted decrypted emptied rotated rewrapped restored reverted rejected exported imported
      """
    #expect(Outcome.all.map(\.name).joined(separator: " ") == names)
  }

  @Test(arguments: ["half", "finished", "owners"])
  func frozenRecordsAreWrittenAsTheyWereRead(file: String) throws {
    let app = try Workspace(.sqlite, Repository.text("Tests/Fixtures/v2/sqlite/\(file).sql"))
    try app.withStore(for: .reading) { store in
      let state = try StoredState(reading: store).state
      var records = try state.tables.map { try $0.record() }
      records += try state.migrations.map { try $0.record() }
      records += try state.slots.map { try $0.record() }
      records += try [state.key?.record(), state.ownerKeys?.record()].compactMap(\.self)
      records += try store.all(Checkpoint.self).map { try $0.record() }
      records += try store.all(HistoryEntry.self).map { try $0.record() }
      #expect(records.count > 5)
      for written in records {
        let stored = try #require(try store.records(in: written.table).first { $0.name == written.name })
        // The work that is left is a set, in no order. A guard no longer goes by the version column.
        let kept = stored.json.replacing(/("prefixes":\{\}),"versionColumn":"\w+"/, with: \.1)
        #expect(written.json.sorted() == kept.sorted(), "\(written.json) was \(stored.json)")
      }
    }
  }

  @Test func progressIsStoredAsTheWorkThatIsLeft() throws {
    var progress = TableProgress()
    var stored: [String] = []
    let transitions: [(inout TableProgress) -> Void] = [
      { $0.restart() }, { $0.finishEncrypting() }, { $0.passValidation() }, { $0.finishScrub() },
      { $0.leaveOldValues() },
    ]
    for transition in transitions {
      transition(&progress)
      stored.append(String(decoding: try JSONEncoder().encode(progress), as: UTF8.self))
    }
    #expect(
      stored == [#"["encrypt","scrub","validate"]"#, #"["scrub","validate"]"#, #"["scrub"]"#, "[]", #"["scrub"]"#])
  }
}
