from playwright.sync_api import expect


def test_what_is_typed_while_the_provider_is_down_outlasts_a_reload(scene):
    scene.reach_form()
    scene.stack.kill("customers")
    scene.field.fill(edited := f"{scene.text} in the dark")
    expect(scene.desktop.app("Customers").get_by_role("alert")).to_contain_text("cannot reach its server")
    scene.desktop.reload()
    expect(scene.desktop.window("Customers").get_by_text("cannot be reached")).to_be_visible()
    scene.stack.revive("customers")
    expect(scene.field).to_have_value(edited)
    scene.save()
    scene.assert_saved(edited)
