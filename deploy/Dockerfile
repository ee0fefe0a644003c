# One image for every app. From the top of the repository: docker build -f deploy/Dockerfile -t rootdesk .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/rootdesk \
    && /opt/rootdesk/bin/pip install --no-cache-dir --constraint /source/requirements.txt /source

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home rootdesk && install -d -o rootdesk -m 700 /backups
COPY --from=build /opt/rootdesk /opt/rootdesk
ENV PATH=/opt/rootdesk/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=6s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/readyz', timeout=5)"]
ENTRYPOINT ["rootdesk"]
CMD ["serve", "root", "--host", "0.0.0.0", "--port", "8000"]
