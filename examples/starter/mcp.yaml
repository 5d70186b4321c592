# yaml-language-server: $schema=src/generated/mcp.schema.json
# What this server exposes, and as what. After a change, run `npm run generate`.
version: 1
name: starter
instructions: The forecasts are sample data. Say so when you pass one on.

# A tool is an action that the model chooses. This one's code is src/handlers/get_forecast.ts.
tools:
  get_forecast:
    title: Weather forecast
    description: Get the daily weather forecast for a city, for up to a week. The data is a fixed sample.
    readOnly: true
    input:
      city: { type: string, description: "In English or Chinese, such as Beijing or 上海." }
      days: { type: integer, minimum: 1, maximum: 7, default: 3, description: How many days to cover. }
      unit: { enum: [celsius, fahrenheit], default: celsius, description: The unit of the temperatures. }
    output:
      city: { type: string }
      unit: { enum: [celsius, fahrenheit] }
      forecast:
        type: array
        items:
          type: object
          required: [day, sky, low, high]
          properties:
            day: { type: integer, description: Today is 1. }
            sky: { type: string }
            low: { type: number }
            high: { type: number }

# A resource is context that the application loads.
resources:
  style_guide:
    uri: guide://style
    description: The team's rules for writing code.
    file: data/style-guide.md

# A prompt is a template that the user picks.
prompts:
  review_code:
    description: Review a piece of code against the style guide.
    input:
      code: { type: string, description: The code to review. }
      focus: { enum: [bugs, style, security], optional: true, description: What to look at first. }
    embed: ["guide://style"]
    template: |
      Review this code against the style guide above.{{#if focus}} Look at {{focus}} first.{{/if}}
      For each problem, quote the line, say why it matters and give a fix. If there is none, say so.

      <code>
      {{code}}
      </code>
  teach_vocabulary:
    description: Teach some words on a topic, then quiz the learner.
    input:
      topic: { type: string, description: "Such as travel or cooking." }
      language: { type: string, default: English, description: The language being learned. }
      level: { enum: [beginner, intermediate, advanced], default: beginner, description: The learner's level. }
      count: { type: integer, minimum: 1, maximum: 20, default: 5, description: How many words. }
    template: |
      Teach me {{count}} {{language}} words about {{topic}}, at {{level}} level.
      Give each word's pronunciation, its meaning and an example sentence. Then quiz me, one word at a time.
