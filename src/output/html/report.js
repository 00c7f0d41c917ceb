// @ts-check

/**
 * @param {HTMLElement} source
 * @returns {void}
 */
function start(source) {
  const ROWS_AT_A_TIME = 100;
  /** @type {{ texts: string[], rows: number[][] }} */
  const data = JSON.parse(source.textContent ?? "");
  const form = /** @type {HTMLFormElement} */ (document.getElementById("filters"));
  const query = /** @type {HTMLInputElement} */ (document.getElementById("query"));
  const body = /** @type {HTMLTableSectionElement} */ (document.getElementById("rows"));
  const count = /** @type {HTMLElement} */ (document.getElementById("count"));
  const more = /** @type {HTMLButtonElement} */ (document.getElementById("more"));
  /** @type {number[][]} */
  let matching = [];

  /**
   * @param {HTMLElement} parent
   * @param {string} tag
   * @param {string} text
   * @param {string} className
   * @returns {void}
   */
  function add(parent, tag, text, className = "") {
    parent.append(Object.assign(document.createElement(tag), { textContent: text, className }), " ");
  }

  /** @returns {void} */
  function showMore() {
    for (const numbers of matching.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME)) {
      const [outcome, check, page, observation, status] = numbers.map((number) => data.texts[number]);
      const row = body.insertRow();
      const first = row.insertCell();
      add(first, "span", outcome, `badge ${outcome}`);
      add(first, "span", status, "quiet");
      add(row.insertCell(), "code", check);
      add(row.insertCell(), "q", page);
      const last = row.insertCell();
      observation.split("`").forEach((piece, place) => {
        last.append(place % 2 ? Object.assign(document.createElement("code"), { textContent: piece }) : piece);
      });
    }
    count.textContent = `Showing ${body.rows.length} of ${matching.length}`;
    more.hidden = body.rows.length === matching.length;
  }

  /** @returns {void} */
  function filter() {
    const outcomes = new FormData(form).getAll("outcome");
    const wanted = query.value.trim().toLowerCase();
    const holds = data.texts.map((text) => text.toLowerCase().includes(wanted));
    matching = data.rows.filter(
      ([outcome, check, page]) => outcomes.includes(data.texts[outcome]) && (holds[check] || holds[page]),
    );
    body.replaceChildren();
    showMore();
  }

  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", showMore);
  filter();
}

const findings = document.getElementById("findings");
if (findings) start(findings);
