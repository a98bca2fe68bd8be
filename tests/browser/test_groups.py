"""From a group on Model report to its pairs on Browse."""

from playwright.sync_api import expect

from mpcn.report import tables


def test_a_group_opens_in_browse_with_the_same_figures(server, visit, demo):
    groups = demo.errors("rating")
    third = tables.groups(groups.to_dict("records"))[2]
    page = visit(server.link("report", model="demo"), 1366, 768)
    page.get_by_label("Group by").click()
    page.get_by_role("option", name="The true rating").click()
    expect(page.get_by_text(groups.attrs["verdict"])).to_be_visible()
    expect(page.locator(".mpcn-groups tbody tr").nth(3)).to_contain_text(third["Difference (95%)"])

    page.locator(".mpcn-groups button").nth(2).click()
    rows = page.get_by_label("The errors of the selected pairs").locator("tbody tr")
    expect(rows.first.locator("td")).to_have_text(["Selected", *list(third.values())[1:]])
    expect(rows.last).to_contain_text(f"{demo.report.mse['model']:.3f}")
    expect(page.get_by_text(f"{third['Pairs']} selected")).to_be_visible()
    expect(page.locator("svg.map")).to_be_in_viewport(ratio=1)

    page.get_by_role("button", name="Clear the group").click()
    expect(rows).to_have_count(1)
    page.get_by_label("Search").fill("lynx")
    page.keyboard.press("Enter")
    found = demo.probe(progress=False).query("user.str.contains('lynx')")
    expect(rows.first).to_contain_text(f"{len(found)}{(found['test_error'] ** 2).mean():.3f}")


def test_a_group_that_the_model_lacks_is_left_out_with_a_note(server, visit, demo):
    page = visit(server.link("browse", model="demo", group_by="rating", group="11"))
    expect(page.get_by_text("does not apply here")).to_be_visible()
    expect(page.get_by_text(f"{demo.report.pairs} selected")).to_be_visible()
