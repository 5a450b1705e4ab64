import MigrationPolicy
import PolicyYAML
import Testing
import Wording

struct SpellingTests {
  @Test(arguments: [
    ("secert", "secret"), ("SECRET", "secret"), ("emial", "email"), ("emails", "email"), ("di", "id"),
    ("batchSize", "batch_size"), ("secrets2", "secrets"), ("address", nil), ("x", nil), ("", nil),
  ])
  func onlyASlipOfTheHandHasANearestName(typed: String, meant: String?) {
    #expect(Spelling.nearest(to: typed, among: ["id", "y", "email", "secret", "secrets", "batch_size"]) == meant)
  }

  @Test func aHintSuggestsOneNameOrListsTheFirstTen() {
    #expect(Spelling.hint(for: "rnu", among: ["plan", "run"]).text(in: LibraryPhrasing()) == "did you mean `run`?")
    #expect(
      Spelling.hint(for: "migrate", among: ["plan", "run"]).text(in: LibraryPhrasing()) == "choose from `plan`, `run`")
    #expect(
      Spelling.hint(for: "migrate", among: (1...25).map { "c\($0)" }).text(in: LibraryPhrasing()).hasSuffix(
        "`c9`, `c10` and 15 more"))
  }
}
