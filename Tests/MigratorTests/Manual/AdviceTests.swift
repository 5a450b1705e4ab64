import Testing
import Wording

struct AdviceTests {
  @Test func everyOperationThatAdviceCanNameIsACommand() throws {
    let commands = try CommandTable.read().map(\.name)
    #expect(Wording.Operation.allCases.map(\.rawValue).filter { !commands.contains($0) } == [])
  }

  @Test func theLibrarySpellsNoFlag() {
    let advice: Advice = "use \(command: .rollback, .table("t")) or \(option: .noScrub), with \(Advice.sameOptions)"
    #expect(
      advice.text(in: LibraryPhrasing()) == "use rollback (table: t) or the option “no scrub”, with the same options")
  }
}
