import { ClassBadge, Link, matcherFor, Notice, Pending, Search, type Element } from "./controls";
import { call, useAnswer, useSaved } from "./host";
import { Wrapped } from "./Wrapped";

export function ReferenceView(): Element {
  const [{ search }, update] = useSaved("reference", { search: "" });
  const { result, error } = useAnswer("dagshift/reference", {}, []);
  if (!result) return <Pending error={error} doing="Loading the reference" />;
  const matches = matcherFor(search);
  const found = result.filter((entry) => matches(Object.values(entry).join("\n").toLowerCase()));
  const topics = [...new Set(found.map((entry) => entry.topic))];
  return (
    <>
      <div class="controls">
        <Search
          label="Search Dagster or Airflow names"
          value={search}
          onChange={(value) => update({ search: value })}
        />
      </div>
      {found.length === 0 && <Notice icon="filter" title="Nothing in the reference matches" />}
      <div class="equivalence heading wide-only" aria-hidden="true">
        {["Dagster", "Airflow", "Class", "Note"].map((title) => (
          <span key={title}>{title}</span>
        ))}
      </div>
      {topics.map((topic) => (
        <section key={topic}>
          <h2 class="group">{topic}</h2>
          {found
            .filter((entry) => entry.topic === topic)
            .map(({ dagster, airflow, class: translationClass, note, rule }) => (
              <div key={dagster} class="equivalence">
                <code class="source">
                  <Wrapped text={dagster} />
                </code>
                <code class="target">
                  <Wrapped text={airflow} />
                </code>
                <ClassBadge value={translationClass} />
                <span class="delta">
                  {note} {rule && <Link onClick={() => call("explain", { rule })}>{rule}</Link>}
                </span>
              </div>
            ))}
        </section>
      ))}
    </>
  );
}
