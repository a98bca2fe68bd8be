// Draws the data of prose.py. Review text only ever goes through textContent.

function add(parent, tag, className = "", text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  element.textContent = text;
  return element;
}

const tint = (colour, strength) => `color-mix(in srgb, ${colour} ${70 * Math.min(1, Math.max(0, strength))}%, transparent)`;
const signed = (value, digits) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(digits);

function scales({ colours, fullAttention, fullStars, fullPoints }) {
  return {
    points: {
      name: "Text match",
      of: (word) => word.value,
      label: (points) => signed(points, 2),
      shade: (points) => tint(colours.attention, points / fullPoints),
      stops: [fullPoints / 5, fullPoints / 2, fullPoints],
      unit: "points of interest",
      lead: "Most points",
      notable: (word) => word.value >= 0.005,
    },
    attention: {
      name: "Attention",
      of: (word) => word.times,
      label: (times) => `${times.toFixed(1)}×`,
      shade: (times) => tint(colours.attention, Math.log(times) / Math.log(fullAttention)),
      stops: [1, 2, 4, fullAttention],
      unit: "times the average attention",
      lead: "Most attended",
      notable: (word) => word.times > 1,
    },
    stars: {
      name: "Stars",
      of: (word) => word.value,
      label: (stars) => signed(stars, 2),
      shade: (stars) => tint(stars < 0 ? colours.down : colours.up, Math.abs(stars) / fullStars),
      stops: [-fullStars, -fullStars / 2.5, fullStars / 2.5, fullStars],
      unit: "stars; dotted words lower the rating",
      lead: "Most stars",
      notable: (word) => Math.abs(word.value) >= 0.005,
    },
  };
}

function drawReview(parent, review, scale, data) {
  const card = add(parent, "section", "review");
  card.style.borderColor = review.colour;
  const heading = add(card, "div", "heading");
  add(heading, "bdi", "title", review.title);
  if (!review.words) return [];
  add(heading, "span", "quiet", review.detail);
  const text = add(card, "p", "text");
  text.dir = "auto";
  const spans = review.words.map((word, index) => {
    text.append(word.space);
    const value = scale.of(word);
    const span = add(text, "span", value < -data.fullStars / 20 ? "word lowers" : "word", word.text);
    span.style.background = scale.shade(value);
    span.tabIndex = index ? -1 : 0;
    return span;
  });
  text.append(review.ending ?? "");
  if (review.unread) {
    add(text, "span", "cut", `✂ the model stops reading at ${data.limit} tokens`);
    add(text, "span", "quiet", review.unread);
  }
  const top = [...review.words]
    .sort((a, b) => Math.abs(scale.of(b)) - Math.abs(scale.of(a)))
    .filter((word, index, all) => all.findIndex((other) => other.text.toLowerCase() === word.text.toLowerCase()) === index)
    .filter((word, index) => index === 0 || scale.notable(word))
    .slice(0, 3);
  const foot = add(card, "div", "quiet foot");
  if (scale.name === "Text match" && !top[0]?.value) {
    foot.append("No distinctive word is shared.");
  } else if (review.even && scale.name === "Attention") {
    foot.append(`Attention is almost even: no word gets over ${scale.label(top[0].times)} its share.`);
  } else {
    foot.append(`${scale.lead}: `);
    top.forEach((word, index) => {
      add(foot, "bdi", "", word.text);
      foot.append(` ${scale.label(scale.of(word))}${index < top.length - 1 ? " · " : ""}`);
    });
  }
  return spans;
}

function linkWords(root, spans, reviews, readout) {
  const hint = "Select a word (by mouse, touch or arrow keys) to see its numbers and its matches.";
  const clear = () => {
    root.querySelectorAll(".lit, .held").forEach((span) => span.classList.remove("lit", "held"));
    readout.textContent = hint;
  };
  const light = (side, index) => {
    clear();
    const word = reviews[side].words[index];
    spans[side][index].classList.add("held");
    const matches = word.matches.map(([other, affinity]) => {
      spans[1 - side][other].classList.add("lit");
      return `\u2068${reviews[1 - side].words[other].text}\u2069 ${affinity.toFixed(2)}`;
    });
    if (!("share" in word)) {
      readout.textContent = word.value
        ? `“\u2068${word.text}\u2069” adds ${word.value.toFixed(3)} points here, because both sides use it.`
        : `“\u2068${word.text}\u2069” adds nothing: it is too common, or the other side does not use it.`;
      return;
    }
    readout.textContent =
      `“\u2068${word.text}\u2069”: ${(100 * word.share).toFixed(1)}% of attention (${word.times.toFixed(1)}×), ` +
      `${signed(word.value, 3)} stars.` +
      (matches.length ? ` Matches, by affinity: ${matches.join(", ")}.` : " It matches no word in particular.");
  };
  spans.forEach((words, side) =>
    words.forEach((span, index) => {
      span.onmouseenter = span.onfocus = () => light(side, index);
      // A clicked word keeps the focus, and so stays lit.
      span.onmouseleave = () => (root.querySelector(".word:focus")?.onfocus ?? clear)();
      span.onblur = clear;
      span.onkeydown = (event) => words[index + { ArrowRight: 1, ArrowLeft: -1 }[event.key]]?.focus();
    }),
  );
  clear();
}

function drawProse(root, data) {
  const all = scales(data);
  const mode = data.modes.includes(root.dataset.mode) ? root.dataset.mode : data.modes[0];
  const scale = all[mode];
  root.replaceChildren();
  const bar = add(root, "div", "bar");
  const buttons = add(bar, "span", "modes");
  for (const key of data.modes) {
    const button = add(buttons, "button", "", all[key].name);
    button.setAttribute("aria-pressed", key === mode);
    button.onclick = () => {
      root.dataset.mode = key;
      drawProse(root, data);
      root.querySelector("[aria-pressed=true]").focus();
    };
  }
  const legend = add(bar, "span", "legend");
  for (const stop of scale.stops) {
    add(legend, "span", stop < 0 ? "stop lowers" : "stop", scale.label(stop)).style.background = scale.shade(stop);
  }
  add(legend, "span", "quiet", scale.unit);
  const cards = add(root, "div", "cards");
  const spans = data.reviews.map((review) => drawReview(cards, review, scale, data));
  const readout = add(root, "div", "quiet readout");
  readout.setAttribute("aria-live", "polite");
  linkWords(root, spans, data.reviews, readout);
  // A long review opens at the word that counts most.
  spans.forEach((words, side) => {
    const values = data.reviews[side].words?.map((word) => Math.abs(scale.of(word))) ?? [];
    const best = words[values.indexOf(Math.max(...values))];
    const box = best?.parentElement;
    const below = best ? best.getBoundingClientRect().bottom - box.getBoundingClientRect().bottom : 0;
    if (below > 0) box.scrollTop = below + box.clientHeight / 2;
  });
}
