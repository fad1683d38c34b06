"""Makes one call with an official SDK to a mock on loopback. The credentials in the environment are made up."""

import os
import sys

import anthropic
import openai
from google import genai
from google.oauth2.credentials import Credentials

case, url = sys.argv[1:]
user = [{"role": "user", "content": "text"}]
if case == "azure/m":
    client = openai.OpenAI(base_url=f"{url}/openai/v1", api_key=os.environ["AZURE_OPENAI_API_KEY"])
    client.responses.create(model="m", instructions="Extract.", input=user, store=False, include=["reasoning.encrypted_content"])
elif case == "bedrock/openai.gpt-oss-20b":
    openai.BedrockOpenAI().chat.completions.create(model="openai.gpt-oss-20b", messages=user)
elif case == "bedrock/anthropic.claude-opus-5":
    anthropic.AnthropicBedrockMantle().messages.create(model="anthropic.claude-opus-5", max_tokens=9, system="Extract.", messages=user)
elif case == "vertex/claude-opus-5":
    client = anthropic.AnthropicVertex(project_id="p", region="us-east5", access_token="made-up")
    client.messages.create(model="claude-opus-5", max_tokens=9, system="Extract.", messages=user)
elif case == "vertex/gemini-3-flash":
    client = genai.Client(vertexai=True, project="p", location="us-east5", credentials=Credentials("made-up"), http_options={"base_url": url})
    client.models.generate_content(model="gemini-3-flash", contents="text", config={"system_instruction": "Extract."})
elif case == "openai batches":
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="made-up", _strict_response_validation=True)
    (batch,) = client.batches.list()
    assert [file.id for file in client.files.list(purpose="batch")] == [batch.input_file_id]
    print(client.files.content(client.batches.retrieve(batch.id).output_file_id).text)
elif case == "anthropic batches":
    client = anthropic.Anthropic(base_url=url, api_key="made-up", _strict_response_validation=True)
    (batch,) = client.messages.batches.list()
    print(*(line.result.message.content[0].text for line in client.messages.batches.results(batch.id)))
else:
    sys.exit(f"unknown case {case}")
